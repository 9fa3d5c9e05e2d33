#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[i] = 1.5f * a[i] + b[i];
}
