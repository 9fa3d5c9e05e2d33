#include "loop.h"

LOOP(uint32_t, uint32_t, uint32_t) {
  for (int i = 0; i < N; i++) out[i] = __builtin_popcount(a[i] ^ b[i]);
}
