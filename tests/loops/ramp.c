#include "loop.h"

LOOP(int32_t, int32_t, int32_t) {
  for (int i = 0; i < N; i++) out[i] = a[i] + 3 * i;
}
