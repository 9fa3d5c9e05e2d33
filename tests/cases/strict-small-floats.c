// flags: -frounding-math -ffp-exception-behavior=strict -fno-math-errno -Xclang -fexperimental-strict-floating-point
// `half` and `bfloat` follow the rounding mode and raise their exceptions, also where no
// instruction or routine converts them.

#include <fenv.h>

enum { OVER = FE_OVERFLOW | FE_INEXACT, UNDER = FE_UNDERFLOW | FE_INEXACT };

static const struct {
    double value;
    int mode;
    unsigned short half;
    int half_raises;
    unsigned short brain;
    int brain_raises;
} ROWS[] = {
    {1.5, FE_UPWARD, 0x3e00, 0, 0x3fc0, 0},
    {-0.0, FE_UPWARD, 0x8000, 0, 0x8000, 0},
    {0x1.0001p0, FE_TONEAREST, 0x3c00, FE_INEXACT, 0x3f80, FE_INEXACT},
    {0x1.0001p0, FE_UPWARD, 0x3c01, FE_INEXACT, 0x3f81, FE_INEXACT},
    {-0x1.0001p0, FE_UPWARD, 0xbc00, FE_INEXACT, 0xbf80, FE_INEXACT},
    {-0x1.0001p0, FE_DOWNWARD, 0xbc01, FE_INEXACT, 0xbf81, FE_INEXACT},
    {0x1.fffffp127, FE_TONEAREST, 0x7c00, OVER, 0x7f80, OVER},
    {0x1p200, FE_TOWARDZERO, 0x7bff, OVER, 0x7f7f, OVER},
    {0x1p-24, FE_DOWNWARD, 0x0001, 0, 0x3380, 0},
    {0x1p-140, FE_UPWARD, 0x0001, UNDER, 0x0001, UNDER},
    {0x1p-140, FE_TONEAREST, 0, UNDER, 0, UNDER},
    {__builtin_inf(), FE_TOWARDZERO, 0x7c00, 0, 0x7f80, 0},
};

static volatile union { _Float16 half; __bf16 brain; unsigned short bits; } small;
static volatile double wide;
static volatile float single;

static int raised(void) {
    int flags = fetestexcept(FE_ALL_EXCEPT);
    feclearexcept(FE_ALL_EXCEPT);
    return flags;
}

int main(void) {
    raised();
    for (unsigned row = 0; row < sizeof ROWS / sizeof *ROWS; row++) {
        fesetround(ROWS[row].mode);
        wide = ROWS[row].value;
        small.half = wide;
        if (small.bits != ROWS[row].half || raised() != ROWS[row].half_raises) return 10 + row;
        small.brain = wide;
        if (small.bits != ROWS[row].brain || raised() != ROWS[row].brain_raises) return 30 + row;
    }
    small.bits = 0x7d00;
    single = small.half;
    if (raised() != FE_INVALID) return 1;
    small.bits = 0x7fa0;
    single = small.brain;
    if (raised() != FE_INVALID) return 2;
    small.bits = 0x7c00;
    small.half = __builtin_fmaf16(small.half, 2, 1);
    return small.bits != 0x7c00 || raised() ? 3 : 0;
}
