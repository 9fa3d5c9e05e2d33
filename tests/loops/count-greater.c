#include "loop.h"

LOOP(int32_t, int32_t, int32_t) {
  int32_t result = 0;
  for (int i = 0; i < N; i++) result += a[i] > b[i];
  *out = result;
}
