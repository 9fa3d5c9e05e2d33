// Loops whose pointers are stepped, against the same loops with volatile counters.

#include <stdint.h>

#define APART __attribute__((noinline))
#define SCALAR _Pragma("clang loop vectorize(disable) unroll(disable)")

#define LOOPS(T)                                                                           \
  APART static int count_##T(T *to, const T *from, long count) {                           \
    int small = 0;                                                                         \
    SCALAR for (long i = 0; i != count; i++) small += (to[i] = from[i] + 1) < 3;           \
    return small;                                                                          \
  }                                                                                        \
  APART static long column_##T(const T *from, long step, long end) {                       \
    long sum = 0;                                                                          \
    SCALAR for (long i = 0; i != end; i += step) sum = sum * 3 % 1009 + from[i];           \
    return sum;                                                                            \
  }                                                                                        \
  static int check_##T(void) {                                                             \
    static T from[60], to[61];                                                             \
    static volatile long count = 60, step = -7;                                            \
    int small = 0;                                                                         \
    long sum = 0;                                                                          \
    for (volatile int i = 0; i < 60; i++) from[i] = (T)(i * 37 % 101 - 50);                \
    int found = count_##T(to, from, count);                                                \
    for (volatile int i = 0; i < 60; i++) {                                                \
      if (to[i] != (T)(from[i] + 1)) return 1;                                             \
      small += to[i] < 3;                                                                  \
    }                                                                                      \
    for (volatile int i = 59; i > 3; i -= 7) sum = sum * 3 % 1009 + from[i];               \
    return found != small || to[60] != 0 || column_##T(from + 59, step, 8 * step) != sum;  \
  }

LOOPS(int8_t)
LOOPS(uint8_t)
LOOPS(int16_t)
LOOPS(uint16_t)
LOOPS(int32_t)

// Each place of a negation in a product that is added.
APART static double negated(double x, double y, double z, int which) {
  switch (which) {
  case 0: return x * y + z;
  case 1: return x * y - z;
  case 2: return z + x * -y;
  default: return -x * y - z;
  }
}

int main(void) {
  static volatile double x = 3, y = 5, z = 2;
  static const double expected[] = {17, 13, -13, -17};
  for (volatile int which = 0; which < 4; which++)
    if (negated(x, y, z, which) != expected[which]) return 1 + which;
  if (check_int8_t() || check_uint8_t()) return 5;
  if (check_int16_t() || check_uint16_t()) return 6;
  return check_int32_t() ? 7 : 0;
}
