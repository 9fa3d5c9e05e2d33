#include "loop.h"

LOOP(int16_t, int16_t, int16_t) {
  for (int i = 0; i < N; i++) {
    out[2 * i] = a[i];
    out[2 * i + 1] = b[i];
  }
}
