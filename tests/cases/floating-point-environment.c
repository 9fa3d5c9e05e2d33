// flags: -frounding-math -ffp-exception-behavior=strict -Xclang -fexperimental-strict-floating-point
// Strict operations see the rounding mode, and raise their exceptions even if nothing uses them.

#include <fenv.h>

static volatile double one = 1, three = 3, zero = 0;

void set_rounding(int) __asm__("llvm.set.rounding");

int main(void) {
    fesetround(FE_UPWARD);
    double up = one / three;
    if (__builtin_flt_rounds() != 2) return 1;
    fesetround(FE_DOWNWARD);
    double down = one / three;
    if (__builtin_flt_rounds() != 3 || !(down < up)) return 2;
    if ((long)(long double)(-up * 7) != -2) return 3;

    static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    for (int mode = 0; mode < 4; mode++) {
        set_rounding(mode);
        if (fegetround() != modes[mode] || one / three != (mode == 2 ? up : down)) return 7;
    }

    // ARMv7's vector unit always rounds to nearest.
    typedef float floats __attribute__((vector_size(16)));
    static volatile floats ones = {1, 1, 1, 1}, tiny = {0x1p-30f, 0x1p-30f, 0x1p-30f, 0x1p-30f};
    if (!((ones - tiny)[2] < 1)) return 8;

    feclearexcept(FE_ALL_EXCEPT);
    (void)(one / zero);
    if (!fetestexcept(FE_DIVBYZERO)) return 4;
    double nan = zero / zero;
    feclearexcept(FE_ALL_EXCEPT);
    if (nan == one || fetestexcept(FE_INVALID)) return 5;
    return nan < one || !fetestexcept(FE_INVALID) ? 6 : 0;
}
