#include "loop.h"

LOOP(int16_t, int16_t, int16_t) {
  for (int i = 0; i < N; i++) {
    int sum = MAX(a[i] + b[i], -32768);
    out[i] = MIN(sum, 32767);
  }
}
