#include "loop.h"

LOOP(int16_t, float, float) {
  for (int i = 0; i < N; i++) out[i] = (int16_t)(a[i] * 100.0f);
}
