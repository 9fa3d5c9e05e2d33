#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[i] = 0.25f * (a[i] + a[i + 2]) + 0.5f * a[i + 1];
}
