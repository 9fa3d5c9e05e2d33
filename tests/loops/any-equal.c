#include "loop.h"

LOOP(int32_t, float, float) {
  int32_t result = 0;
  for (int i = 0; i < N; i++) if (a[i] == b[i]) result = 1;
  *out = result;
}
