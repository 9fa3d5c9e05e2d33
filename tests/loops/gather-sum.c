#include "loop.h"

LOOP(int64_t, int64_t, uint16_t) {
  int64_t result = 0;
  for (int i = 0; i < N; i++) result += a[b[i] % N] * i;
  *out = result;
}
