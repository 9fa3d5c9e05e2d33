// The other side of bare.c: its entry, and the runtime library, by a processor that needs none.

int check(void);

void _start(void) {
  int failed = check();
  register long status __asm__("a0") = failed, call __asm__("a7") = 93;
  __asm__ volatile("ecall" ::"r"(status), "r"(call));
}

double mix(float a, int b, double c, float d, double e, double f, double g, double h, double i,
           double j, double k) {
  return a + b + c + d + e + f + g + h + i + j + k;
}

float apply(float (*callback)(double, float)) { return callback(2.5, 1.5f); }

#define FLOAT(T, m)                                    \
  T __add##m##3(T x, T y) { return x + y; }            \
  T __sub##m##3(T x, T y) { return x - y; }            \
  T __mul##m##3(T x, T y) { return x * y; }            \
  T __div##m##3(T x, T y) { return x / y; }            \
  long __eq##m##2(T x, T y) { return x != y; }         \
  long __lt##m##2(T x, T y) { return x < y ? -1 : 1; } \
  long __gt##m##2(T x, T y) { return x > y ? 1 : -1; } \
  long __unord##m##2(T x, T y) { return x != x || y != y; } \
  int __fix##m##si(T x) { return x; }                  \
  unsigned long __fixuns##m##di(T x) { return x; }     \
  T __floatsi##m(int x) { return x; }                  \
  T __floatundi##m(unsigned long x) { return x; }

FLOAT(float, sf)
FLOAT(double, df)

double __extendsfdf2(float x) { return x; }
float __truncdfsf2(double x) { return x; }
long __muldi3(long x, long y) { return x * y; }
long __divdi3(long x, long y) { return x / y; }
long __moddi3(long x, long y) { return x % y; }
unsigned long __udivdi3(unsigned long x, unsigned long y) { return x / y; }
