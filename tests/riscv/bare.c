// Arithmetic and calls that depend on the extensions and the ABI, with no C library.

double mix(float, int, double, float, double, double, double, double, double, double, double);
float apply(float (*)(double, float));

static volatile float single = -1.5f;
static volatile double twice = 2.25;
static volatile _Float16 half = 0.5;
static volatile int word = -7;
static volatile unsigned long large = 1ul << 63;

static float callback(double x, float y) { return x < y ? x : y * 2; }

int check(void) {
  if (single * single + 1 != 3.25f || twice / -single != 1.5) return 1;
  if ((int)twice != 2 || (double)word != -7 || (float)twice != 2.25f) return 2;
  if ((double)large != 0x1p63 || (unsigned long)(twice * 4) != 9) return 3;
  if (word * word != 49 || word / 2 != -3 || word % (word + 4) != -1 || large / -word % 8 != 1) return 4;
  if (__builtin_fabs(single) != 1.5 || (word < 0 ? twice : 1) != 2.25) return 5;
  half = half + (_Float16)twice;
  if (half != 2.75f) return 6;
  if (mix(single, word, twice, 4, 5, 6, 7, 8, 9, 10, 11) != 53.75) return 7;
  return apply(callback) == 3 ? 0 : 8;
}
