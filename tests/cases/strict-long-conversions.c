// flags: -frounding-math -ffp-exception-behavior=strict -fno-math-errno -Xclang -fexperimental-strict-floating-point
// Conversions to and from integers of two words follow the rounding mode, and raise only what
// IEEE 754 says.

#include <fenv.h>
#include <limits.h>

#ifdef __SIZEOF_INT128__
typedef __int128 pair;
typedef unsigned __int128 unsigned_pair;
#define LEAST -0x1p127
#else
typedef long long pair;
typedef unsigned long long unsigned_pair;
#define LEAST -0x1p63
#endif

static volatile double real;
static volatile float single;
static volatile pair whole;
static volatile unsigned_pair natural;
static volatile long word;

static int raised(void) {
    int flags = fetestexcept(FE_ALL_EXCEPT);
    feclearexcept(FE_ALL_EXCEPT);
    return flags;
}

int main(void) {
    raised();
    real = 3, whole = real, natural = real;
    if (whole != 3 || natural != 3 || raised()) return 1;
    real = LEAST, whole = real;
    if (whole >= 0 || raised()) return 2;
    real = -LEAST, natural = real;
    if (natural != (unsigned_pair)whole || raised()) return 3;
    whole = real;
    if (!(raised() & FE_INVALID)) return 4;
    real = __builtin_inf(), natural = real;
    if (!(raised() & FE_INVALID)) return 5;
    real = -0x1p-1070, whole = real;
    if (whole != 0 || raised() & ~FE_INEXACT) return 6;

    fesetround(FE_UPWARD);
    whole = (1ll << 60) + 1, real = whole;
    if (real != 0x1.0000000000001p60 || raised() != FE_INEXACT) return 7;
    natural = whole, single = natural;
    if (single != 0x1.000002p60f || raised() != FE_INEXACT) return 8;

    real = -2.0 * LONG_MIN, word = __builtin_lrint(real);
    return raised() & FE_INVALID ? 0 : 9;
}
