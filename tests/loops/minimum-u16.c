#include "loop.h"

LOOP(uint16_t, uint16_t, uint16_t) {
  uint16_t result = UINT16_MAX;
  for (int i = 0; i < N; i++) result = MIN(result, a[i]);
  *out = result;
}
