#include "loop.h"

LOOP(double, double, double) {
  for (int i = 0; i < N; i++) out[i] = __builtin_copysign(a[i], b[i]) - __builtin_fabs(b[i]);
}
