#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[3 * i] = a[i] / (b[i] * b[i] + 1);
}
