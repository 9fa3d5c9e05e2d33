// Branches reach across a short template that stands for much code.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#ifdef __x86_64__
#define JUMP "jmp 1f"
#elif defined __riscv
#define JUMP "jump 1f, t1"
#else
#define JUMP "b 1f"
#endif

volatile int four = 4, count;

OPAQUE void across_repetitions(int bits) {
  if (bits & 4) {
    asm volatile(".rept 9000; nop; .endr");
    count += 1;
  }
  count += 10;
}

OPAQUE void across_gap(int bits) {
  if (bits & 4) {
#ifdef __riscv
    asm volatile(JUMP "; .space 1100000; 1:" : : : "t1");
#else
    asm volatile(JUMP "; .space 1100000; 1:");
#endif
    count += 100;
  }
  count += 1000;
}

int main(void) {
  across_repetitions(four), across_repetitions(four - 4);
  across_gap(four), across_gap(four - 4);
  CHECK(count == 2121);
  return 0;
}
