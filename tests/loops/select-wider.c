#include "loop.h"

LOOP(double, int16_t, double) {
  for (int i = 0; i < N; i++) {
    double value = b[i];
    out[i] = a[i] > 100 ? value : -value;
  }
}
