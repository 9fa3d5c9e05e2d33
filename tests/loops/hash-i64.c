#include "loop.h"

LOOP(uint64_t, uint64_t, uint64_t) {
  for (int i = 0; i < N; i++) {
    uint64_t mixed = (a[i] ^ a[i] >> 29) * 0x9fb21c651e98df25;
    out[i] = mixed + b[i];
  }
}
