#include "loop.h"

LOOP(uint8_t, float, float) {
  for (int i = 0; i < N; i++) out[i] = a[i] < b[i];
}
