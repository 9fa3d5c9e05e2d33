#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) {
    float low = MAX(a[i], -4.0f);
    out[i] = MIN(low, b[i]);
  }
}
