#include "loop.h"

LOOP(uint16_t, uint16_t, uint16_t) {
  for (int i = 0; i < N; i++) out[i] = a[i] / 255;
}
