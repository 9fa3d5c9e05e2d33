// Variables in the registers that are never allocated.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#if defined __x86_64__
#define STACK "rsp"
#elif defined __aarch64__
#define STACK "sp"
#define SCRATCH "x16"
#define LINK "x30"
#define SPARE "x18"
#define OTHERS "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", \
               "x17", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28"
#else
#define STACK "sp"
#endif

OPAQUE int reads_stack_pointer(long other) {
  volatile char local = other;
  register unsigned long stack asm(STACK);
  asm volatile("" : "=r"(stack));
  return stack - (unsigned long)&local + 512 < 1024;
}

// As Rust states the clobbers of a switch between coroutines. Unoptimised C stores every output.
OPAQUE void leaves_one_register(void) {
#if defined OTHERS && defined __OPTIMIZE__
  register long scratch asm(SCRATCH), link asm(LINK), spare asm(SPARE);
  asm volatile("mov %0, 0; mov %1, 0" : "=r"(scratch), "=r"(link), "=r"(spare) : : OTHERS);
#endif
}

OPAQUE int reads_unset_variable(void) {
#if defined __riscv && defined __OPTIMIZE__
  register void *thread asm("tp");
  void *seen, *before;
  asm volatile("mv %0, tp" : "=r"(before));
  asm volatile("mv %0, %1; mv tp, %2" : "=&r"(seen) : "r"(thread), "r"(before));
  return seen == before;
#else
  return 1;
#endif
}

volatile long seven = 7;

int main(void) {
  CHECK(reads_stack_pointer(seven));
  leaves_one_register();
  CHECK(reads_unset_variable());
  return 0;
}
