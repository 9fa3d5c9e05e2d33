#include "loop.h"

LOOP(int32_t, uint8_t, uint8_t) {
  int32_t result = 0;
  for (int i = 0; i < N; i++) result += __builtin_abs(a[i] - b[i]);
  *out = result;
}
