#include "loop.h"

LOOP(uint8_t, uint8_t, uint8_t) {
  for (int i = 0; i < N; i++) out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i];
}
