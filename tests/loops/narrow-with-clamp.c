#include "loop.h"

LOOP(uint8_t, int16_t, int16_t) {
  for (int i = 0; i < N; i++) {
    int low = MAX(a[i] >> 6, 0);
    out[i] = MIN(low, 255);
  }
}
