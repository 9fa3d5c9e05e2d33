#include "loop.h"

LOOP(int32_t, int8_t, uint16_t) {
  for (int i = 0; i < N; i++) out[i] = a[i] + b[i];
}
