#include "loop.h"

LOOP(int32_t, int32_t, int32_t) {
  for (int i = 0; i < N; i++) if (a[i] > 0) out[i] = a[i] + b[i];
}
