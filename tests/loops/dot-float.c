// flags: -ffast-math
#include "loop.h"

LOOP(float, float, float) {
  float result = 0;
  for (int i = 0; i < N; i++) result += a[i] * b[i];
  *out = result;
}
