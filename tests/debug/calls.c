// Calls of every kind, for breakpoints, stepping and back-traces.
#include <alloca.h>
#include <stdarg.h>

#define KEPT __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

volatile int sink, seven = 7;

KEPT void leaf(int value) {
  sink = value; // @leaf
}

INLINED int innermost(int a) {
  int doubled = a * 2;
  leaf(doubled); // @innermost
  return doubled + a;
}

INLINED int between(int b) {
  int result = innermost(b + 1); // @between
  sink = result; // @after
  return result + b;
}

KEPT int outermost(int c) {
  sink = c; // @first
  int total = between(c + 10); // @outermost
  sink = total; // @total
  return total + c;
}

KEPT long many(int a, long long b, double c, float d, char e, short f, int g, int h, int i, int j,
               int k, long long l) {
  leaf(0); // @many
  return a + b + c + d + e + f + g + h + i + j + k + l;
}

KEPT int factorial(int n) {
  if (n == 1) {
    sink = n; // @bottom
    return 1;
  }
  int below = factorial(n - 1); // @recursion
  sink = below;
  return n * below;
}

KEPT void fill(int *to, int count) {
  for (int i = 0; i < count; i++)
    ((volatile int *)to)[i] = i * i;
}

KEPT int frames(int count) {
  int sized[count];
  _Alignas(64) int aligned[3];
  fill(sized, count);
  fill(aligned, 3);
  leaf(1); // @frames
  return sized[count - 1] + aligned[2] + count;
}

KEPT int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  for (int i = 0; i < count; i++) {
    int total_before = total;
    total += va_arg(list, int);
    leaf(total - total_before); // @turn
  }
  va_end(list);
  return total;
}

KEPT int shadows(int x) {
  {
    int x = seven * 3;
    leaf(x); // @shadowed
    sink = x;
  }
again: // @again
  leaf(x); // @label
  if (sink == 1000)
    goto again;
  return x;
}

int main(void) {
  int n = seven;
  sink = outermost(n); // @main
  sink = many(n, 1LL << 40, n / 2.0, 0.25f, 'e', -n, 8, 9, 10, 11, 12, -(1LL << 35));
  sink = factorial(n - 4);
  sink = frames(n - 3);
  sink = sum(n - 4, 100, 20, 3);
  sink = shadows(n);
  return 0;
}
