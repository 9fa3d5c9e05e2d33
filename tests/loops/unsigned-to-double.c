#include "loop.h"

LOOP(double, uint32_t, float) {
  for (int i = 0; i < N; i++) out[i] = (double)a[i] + b[i];
}
