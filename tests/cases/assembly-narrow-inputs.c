// Truth values and unsigned constants reach a template with zeros above them.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#if defined __x86_64__
#define READ_BYTE "movzbl %b1, %0"
#define READ_HALF "movzwl %w1, %0"
#elif defined __aarch64__
#define READ_BYTE "mov %w0, %w1"
#define READ_HALF READ_BYTE
#elif defined __riscv
#define READ_BYTE "mv %0, %1"
#define READ_HALF READ_BYTE
#else
#define READ_BYTE "mov %0, %1"
#define READ_HALF READ_BYTE
#endif
#define SEEN(template, constraint, value) ({ unsigned seen; asm volatile(template : "=r"(seen) : constraint(value)); seen; })

volatile _Bool yes = 1, no;

OPAQUE unsigned opposite(_Bool truth) { return SEEN(READ_BYTE, "r", (_Bool)!truth); }

int main(void) {
  CHECK(opposite(yes) == 0 && opposite(no) == 1);
  CHECK(SEEN(READ_BYTE, "r", (_Bool)1) == 1);
  CHECK(SEEN(READ_BYTE, "r", (unsigned char)200) == 200);
  CHECK(SEEN(READ_HALF, "r", (unsigned short)0xfffe) == 0xfffe);
  return 0;
}
