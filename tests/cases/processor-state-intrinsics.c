/* The intrinsics that read or change the processor's state, which `cargo xtask intrinsics` cannot
   compare with llc's code. */

#define CHECK(number, condition) if (!(condition)) return number

static volatile float one = 1, three = 3;
__attribute__((noinline)) static float third(void) { return one / three; }

#if defined(__x86_64__)

typedef int Ints __attribute__((vector_size(32)));
static volatile Ints lanes = {1, 2, 3, 4, 5, 6, 7, 8};

/* A vector that is live across either instruction must survive it. */
__attribute__((target("avx,xsave"), noinline)) static int with_avx(void) {
  Ints kept = lanes;
  __builtin_ia32_vzeroupper();
  Ints more = lanes ^ kept;
  __builtin_ia32_vzeroall();
  CHECK(10, kept[0] == 1 && kept[7] == 8 && more[7] == 0);
  CHECK(11, (__builtin_ia32_xgetbv(0) & 6) == 6);
  return 0;
}

__attribute__((target("rdrnd"), noinline)) static int with_random_numbers(void) {
  unsigned long long first = 0, second = 0;
  while (!__builtin_ia32_rdrand64_step(&first)) {}
  while (!__builtin_ia32_rdrand64_step(&second)) {}
  CHECK(12, first != second);
  return 0;
}

int main(void) {
  unsigned saved = __builtin_ia32_stmxcsr();
  volatile float nearest = third();
  __builtin_ia32_ldmxcsr(saved | 0x6000);
  volatile float truncated = third();
  _Alignas(16) unsigned state[128];
  __builtin_ia32_fxsave64(state);
  __builtin_ia32_ldmxcsr(saved);
  CHECK(1, truncated < nearest);
  CHECK(2, (state[6] & 0x6000) == 0x6000 && __builtin_ia32_stmxcsr() == saved);

  unsigned long long before = __builtin_ia32_rdtsc();
  for (int i = 0; i < 1000; i++) __builtin_ia32_pause();
  __builtin_ia32_lfence();
  CHECK(3, __builtin_ia32_rdtsc() > before);

  __builtin_cpu_init();
  int failed = __builtin_cpu_supports("avx") ? with_avx() : 0;
  return !failed && __builtin_cpu_supports("avx2") ? with_random_numbers() : failed;
}

#elif defined(__arm__)

int main(void) {
  unsigned saved = __builtin_arm_get_fpscr();
  volatile float nearest = third();
  __builtin_arm_set_fpscr(saved | 3 << 22);
  volatile float truncated = third();
  __builtin_arm_set_fpscr(saved);
  CHECK(1, truncated < nearest);

  /* The subtraction says in which bytes the first is at least the second. */
  static volatile unsigned x = 0x10ff2001, y = 0x20013000;
  unsigned a = x, b = y;
  __builtin_arm_yield();
  __builtin_arm_usub8(a, b);
  CHECK(2, __builtin_arm_sel(a, b) == 0x20ff3001);
}

#elif defined(__aarch64__)

unsigned long get_mode(void) __asm__("llvm.aarch64.get.fpcr");
void set_mode(unsigned long) __asm__("llvm.aarch64.set.fpcr");

int main(void) {
  unsigned long saved = get_mode();
  volatile float nearest = third();
  set_mode(saved | 3 << 22);
  volatile float truncated = third();
  __builtin_arm_yield();
  CHECK(1, get_mode() == (saved | 3 << 22));
  set_mode(saved);
  CHECK(2, truncated < nearest);
}

#else

int main(void) { CHECK(1, third() * 3 == 1); }

#endif
