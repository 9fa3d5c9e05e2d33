/* Floating point: orbits, a relaxation in three dimensions, a Fourier transform and a fractal. */

#include <math.h>
#include <stdio.h>

enum { BODIES = 12, SIDE = 40, POINTS = 4096 };

static struct { double at[3], speed[3], mass; } bodies[BODIES];
static float field[2][SIDE][SIDE][SIDE], weight[SIDE][SIDE][SIDE];
static double re[POINTS], im[POINTS];

static void orbit(int count, double step) {
  for (int i = 0; i < count; i++)
    for (int j = i + 1; j < count; j++) {
      double d[3], square = 0.5;
      for (int k = 0; k < 3; k++) d[k] = bodies[i].at[k] - bodies[j].at[k], square += d[k] * d[k];
      double pull = step / (square * sqrt(square));
      for (int k = 0; k < 3; k++) {
        bodies[i].speed[k] -= d[k] * bodies[j].mass * pull;
        bodies[j].speed[k] += d[k] * bodies[i].mass * pull;
      }
    }
  for (int i = 0; i < count; i++)
    for (int k = 0; k < 3; k++) bodies[i].at[k] += step * bodies[i].speed[k];
}

static float relax(float (*to)[SIDE][SIDE], float (*from)[SIDE][SIDE]) {
  float residual = 0;
  for (int i = 1; i < SIDE - 1; i++)
    for (int j = 1; j < SIDE - 1; j++)
      for (int k = 1; k < SIDE - 1; k++) {
        float near = from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] + from[i][j + 1][k] +
                     from[i][j][k - 1] + from[i][j][k + 1];
        float change = (near / 6 - from[i][j][k]) * weight[i][j][k];
        to[i][j][k] = from[i][j][k] + 0.8f * change;
        residual += change * change;
      }
  return residual;
}

static void transform(int n) {
  for (int i = 1, j = 0; i < n; i++) {
    int bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    if (i < (j ^= bit)) {
      double x = re[i], y = im[i];
      re[i] = re[j], im[i] = im[j], re[j] = x, im[j] = y;
    }
  }
  for (int half = 1; half < n; half *= 2) {
    double c = cos(M_PI / half), s = sin(M_PI / half);
    for (int start = 0; start < n; start += 2 * half) {
      double x = 1, y = 0;
      for (int a = start, b = start + half; a < start + half; a++, b++) {
        double u = re[b] * x - im[b] * y, v = re[b] * y + im[b] * x, next = x * c - y * s;
        re[b] = (re[a] - u) * M_SQRT1_2, im[b] = (im[a] - v) * M_SQRT1_2;
        re[a] = (re[a] + u) * M_SQRT1_2, im[a] = (im[a] + v) * M_SQRT1_2;
        y = x * s + y * c, x = next;
      }
    }
  }
}

static int escape(double a, double b) {
  int steps = 0;
  for (double x = 0, y = 0, t; steps < 200 && x * x + y * y < 4; steps++)
    t = x * x - y * y + a, y = 2 * x * y + b, x = t;
  return steps;
}

int main(int argc, char **argv) {
  for (int i = 0; i < BODIES; i++) {
    bodies[i].mass = 1 + i % 3;
    for (int k = 0; k < 3; k++) bodies[i].at[k] = i * (k + 2) % 7;
  }
  for (int step = 0; step < 100000; step++) orbit(BODIES + 1 - argc, 1e-5);
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      for (int k = 0; k < SIDE; k++) field[0][i][j][k] = field[1][i][j][k] = i * i % 11, weight[i][j][k] = 1 - k / 99.f;
  float residual = 0;
  for (int pass = 0; pass < 500; pass++) residual = relax(field[~pass & 1], field[pass & 1]);
  for (int i = 0; i < POINTS; i++) re[i] = i % 17;
  for (int pass = 0; pass < 600; pass++) transform(POINTS * argc);
  long steps = 0;
  for (int i = 0; i < 500; i++)
    for (int j = 0; j < 500; j++) steps += escape(i / 200. - 2, j / 200. - 1.25);
  printf("%.3f %.2g %.3f %ld\n", bodies[0].at[0], residual, re[5], steps / 10000);
}
