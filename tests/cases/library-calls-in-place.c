// Short comparisons of bytes and square roots, which are not called above -O0, and switches that test a bit.
#include <errno.h>
#include <math.h>
#include <strings.h>

#define SIZES(X) X(3) X(5) X(7) X(9) X(15) X(16) X(17) X(31) X(32) X(33)
#define DEFINE(n) __attribute__((noinline)) int differs##n(char *x, char *y) { return bcmp(x, y, n) != 0; }
#define CHECK(n) if (differs##n(x + 1, y + 1) != (at >= 1 && at <= n)) return n;
SIZES(DEFINE)

volatile int hits;
volatile double nine = 9;

__attribute__((noinline)) void count(signed char c) {
  switch (c) {
  case -30: case -3: case 0: case 1: case 33: hits += c + 100;
  }
}

int main(void) {
  for (int at = 0; at < 40; at++) {
    char x[40] = {0}, y[40] = {0};
    y[at] = 0x80;
    SIZES(CHECK)
  }
  for (int c = -128; c < 128; c++) count(c);
  if (hits != 501) return 40;
  errno = 0;
  if (sqrt(nine) != 3 || errno) return 41;
  double root = sqrt(-nine);
  return root == root || errno != EDOM ? 42 : 0;
}
