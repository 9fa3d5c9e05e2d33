#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[i] = a[i] - __builtin_floorf(a[i]);
}
