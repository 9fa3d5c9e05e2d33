#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[i] = (a[4 * i] + a[4 * i + 1]) * (a[4 * i + 2] - a[4 * i + 3]);
}
