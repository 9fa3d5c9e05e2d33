#include "loop.h"

LOOP(int8_t, int8_t, uint8_t) {
  for (int i = 0; i < N; i++) out[i] = (a[i] >> 2) + (b[i] >> 3);
}
