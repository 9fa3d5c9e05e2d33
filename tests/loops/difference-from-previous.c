#include "loop.h"

LOOP(int16_t, int16_t, int16_t) {
  int16_t previous = 0;
  for (int i = 0; i < N; i++) {
    out[i] = a[i] - previous;
    previous = a[i];
  }
}
