#include "loop.h"

LOOP(uint64_t, uint32_t, uint32_t) {
  for (int i = 0; i < N; i++) out[i] = (uint64_t)a[i] * b[i];
}
