#include "loop.h"

// Iterations that choose the same element store the same value, so their order does not matter.
LOOP(float, float, uint32_t) {
#pragma clang loop vectorize(assume_safety) vectorize_width(16)
  for (int i = 0; i < N; i++) {
    uint32_t place = b[i] % N;
    out[place] = 0.5f * place + 1;
  }
}
