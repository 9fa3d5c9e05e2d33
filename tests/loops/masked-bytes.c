#include "loop.h"

LOOP(uint8_t, uint8_t, uint8_t) {
  for (int i = 0; i < N; i++)
    if (a[i] & 1) out[i] += a[i] ^ b[i];
}
