// flags: -ffp-contract=fast
// A template without instructions still reads and writes its operands in memory.
#include <fenv.h>
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

volatile double huge = 1e300, above_one = 1 + 0x1p-30;

OPAQUE void forces(double x) {
  double square = x * x;
  asm volatile("" : : "m"(square));
}

OPAQUE void forces_tied(double x) {
  double square = x * x;
  asm volatile("" : "+m,r"(square) : : "memory");
}

OPAQUE double rounds_twice(double x) {
  double square = x * x;
  asm("" : "+m"(square));
  return square - (1 + 0x1p-29);
}

OPAQUE int overflows(void (*volatile function)(double)) {
  feclearexcept(FE_ALL_EXCEPT);
  function(huge);
  return fetestexcept(FE_OVERFLOW) != 0;
}

int main(void) {
  fenv_t saved;
  fegetenv(&saved);
  int forced = overflows(forces), forced_tied = overflows(forces_tied);
  double rest = rounds_twice(above_one);
  fesetenv(&saved);
  CHECK(forced);
  CHECK(forced_tied);
  CHECK(rest == 0);
  return 0;
}
