#include "loop.h"

LOOP(float, float, float) {
  for (int i = 0; i < N; i++) out[i] = a[i] > 0 ? a[i] : 0.125f * a[i];
}
