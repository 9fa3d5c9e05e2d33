#include "loop.h"

LOOP(double, double, double) {
  for (int i = 0; i < N; i++) if (a[i] < 1) out[i] += b[i];
}
