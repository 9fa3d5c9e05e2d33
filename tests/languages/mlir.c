// Holds the function of `matmul.mlir` against plain loops. Small integers keep the sums exact.
#include <stdio.h>

void accumulate(float a[4][6], float b[6][5], float out[5][4], int rounds);

int main(void) {
  float a[4][6], b[6][5], out[5][4];
  for (int i = 0; i < 24; i++) a[i / 6][i % 6] = i * 5 % 13 - 6;
  for (int i = 0; i < 30; i++) b[i / 5][i % 5] = i * 7 % 11 - 4;
  accumulate(a, b, out, 3);
  for (int i = 0; i < 20; i++) {
    float sum = 0;
    for (int k = 0; k < 6; k++) sum += a[i / 5][k] * b[k][i % 5];
    if (out[i % 5][i / 5] != 3 * sum) return 1;
  }
  return puts("right") < 0;
}
