#include "loop.h"

LOOP(int64_t, int64_t, int64_t) {
  for (int i = 0; i < N; i++) out[i] = MAX(a[i], b[i]) >> 3;
}
