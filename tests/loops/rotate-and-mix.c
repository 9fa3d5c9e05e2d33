#include "loop.h"

LOOP(uint32_t, uint32_t, uint32_t) {
  for (int i = 0; i < N; i++) {
    uint32_t sum = a[i] + b[i];
    out[i] = (sum << 7 | sum >> 25) ^ (a[i] & ~b[i]);
  }
}
