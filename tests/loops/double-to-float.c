#include "loop.h"

LOOP(float, double, int32_t) {
  for (int i = 0; i < N; i++) out[i] = (float)a[i] + b[i];
}
