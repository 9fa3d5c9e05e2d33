#include "loop.h"

LOOP(uint8_t, uint8_t, uint8_t) {
  for (int i = 0; i < N; i++) out[i] = MIN(a[i] + b[i], 255);
}
