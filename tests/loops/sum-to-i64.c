#include "loop.h"

LOOP(int64_t, int32_t, int32_t) {
  int64_t result = 0;
  for (int i = 0; i < N; i++) result += a[i];
  *out = result;
}
