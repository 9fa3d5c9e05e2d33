#include "loop.h"

LOOP(uint8_t, uint32_t, uint32_t) {
  for (int i = 0; i < N; i++) out[i] = (a[i] + b[i]) >> 5;
}
