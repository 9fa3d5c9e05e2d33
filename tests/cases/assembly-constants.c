// Constant operands that are expressions, and addresses that only look like constants.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#if defined __x86_64__
#define MOVE "mov %1, %0"
#elif defined __riscv
#define MOVE "mv %0, %1"
#else
#define MOVE "mov %0, %1"
#endif
#define SEEN(constraint, value) ({ void *seen; asm(MOVE : "=r"(seen) : constraint(value)); seen; })

static char bytes[16];
static __thread long own;
extern char **environ;
__attribute__((visibility("hidden"))) extern long words[3];

int main(void) {
  asm(".pushsection .data; .balign 8; words: .dc.a %c0, %c1, %c2; .popsection"
      : : "i"((long)bytes + 2), "i"((long)&bytes[8] - 3), "i"((void *)16));
  CHECK(words[0] == (long)(bytes + 2) && words[1] == (long)(bytes + 5) && words[2] == 16);
  CHECK(SEEN("ri", &own) == &own);
#ifdef __PIC__
  CHECK(SEEN("ri", &environ) == &environ && SEEN("ri", bytes) == bytes);
#endif
  return 0;
}
