#include "loop.h"

LOOP(double, double, double) {
  for (int i = 0; i < N; i++) out[i] = ((0.5 * a[i] - 3) * a[i] + b[i]) * a[i] + 7;
}
