#include "loop.h"

LOOP(uint8_t, uint8_t, uint8_t) {
  for (int i = 0; i < N; i++) out[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8;
}
