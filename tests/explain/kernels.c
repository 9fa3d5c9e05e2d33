// Loops that are vectorised, and one of them with more live values than any target has registers.

void report(void);

float polynomial(float *restrict x, float *restrict y, const float *restrict terms, long count,
                 short *restrict sums) {
  for (long i = 0; i < count; i++) {
    float value = terms[0];
#pragma unroll
    for (int k = 1; k < 36; k++) value = value * x[i] + terms[k];
    y[i] = value;
  }
  report();
  for (long i = 0; i < count; i++) sums[i] += (short)y[i];
  return y[0];
}

int choose(int which, int *values) {
  switch (which) {
    case 0: return values[3] / 7;
    case 1: report(); return values[1];
    case 2: return values[0] * values[2];
    case 3: return -values[5];
    case 4: return values[4] << 3;
    default: return 0;
  }
}
