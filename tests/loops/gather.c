#include "loop.h"

LOOP(float, float, uint32_t) {
  for (int i = 0; i < N; i++) out[i] = 2 * a[b[i] % N] + out[i];
}
