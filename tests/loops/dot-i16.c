#include "loop.h"

LOOP(uint32_t, int16_t, int16_t) {
  uint32_t result = 0;
  for (int i = 0; i < N; i++) result += a[i] * b[i];
  *out = result;
}
