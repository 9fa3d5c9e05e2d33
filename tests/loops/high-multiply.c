#include "loop.h"

LOOP(int16_t, int16_t, int16_t) {
  for (int i = 0; i < N; i++) out[i] = a[i] * b[i] >> 16;
}
