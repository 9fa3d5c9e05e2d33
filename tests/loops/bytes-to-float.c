#include "loop.h"

LOOP(float, uint8_t, float) {
  for (int i = 0; i < N; i++) out[i] = a[i] * 0.25f + b[i];
}
