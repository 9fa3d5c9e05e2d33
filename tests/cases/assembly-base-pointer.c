// Operands and clobbers in the register that reaches the objects of a realigned frame of changing size.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#if defined __x86_64__
#define BASE "rbx"
#define ADD_FROM_MEMORY "add %2, %0"
#define CLEAR_AND_LOAD "xor %%ebx, %%ebx; mov %1, %0"
#elif defined __aarch64__
#define BASE "x19"
#define ADD_FROM_MEMORY "ldr %1, %2; add %0, x19, %1"
#define CLEAR_AND_LOAD "mov x19, 0; ldr %0, %1"
#elif defined __riscv
#define BASE "s1"
#define ADD_FROM_MEMORY "ld %1, %2; add %0, s1, %1"
#define CLEAR_AND_LOAD "li s1, 0; ld %0, %1"
#else
#define BASE "r6"
#define ADD_FROM_MEMORY "ldr %1, %2; add %0, r6, %1"
#define CLEAR_AND_LOAD "mov r6, #0; ldr %0, %1"
#endif

volatile long seven = 7;

OPAQUE long as_operand(long count) {
  _Alignas(64) volatile long aligned = 100;
  long five = seven - 2, scratch;
  register long sum asm(BASE) = count;
  asm volatile(ADD_FROM_MEMORY : "+&r"(sum), "=&r"(scratch) : "m"(five));
  long result = sum;
  volatile long room[count];
  room[0] = 1000;
  return result + aligned + room[0];
}

OPAQUE long as_clobber(long count) {
  _Alignas(64) long aligned = 100;
  volatile long room[count];
  long loaded;
  room[0] = 1000;
  asm volatile(CLEAR_AND_LOAD : "=r"(loaded) : "m"(aligned) : BASE);
  return loaded + room[0] + seven;
}

// On ARM the fourth pair of registers would include it.
OPAQUE long long among_pairs(long count, long long a) {
  _Alignas(64) volatile long aligned = 100;
  volatile long room[count];
  room[0] = 1000;
  asm volatile("nop" : "+r"(a) : "r"(a + 1), "r"(a + 2), "r"(a + 3));
  return a + aligned + room[0];
}

int main(void) {
  CHECK(as_operand(seven) == 1112);
  CHECK(as_clobber(seven) == 1107);
  CHECK(among_pairs(seven, seven) == 1107);
  return 0;
}
