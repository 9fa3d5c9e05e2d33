#include "loop.h"

LOOP(uint8_t, uint8_t, uint8_t) {
  for (int i = 0; i < N; i++) out[i] = (a[i] * b[i] + out[i] * (255 - b[i])) >> 8;
}
