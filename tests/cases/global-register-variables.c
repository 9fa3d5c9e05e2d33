// Reading and writing global register variables, as kernels do around calls in inline assembly.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

#if defined __x86_64__
register unsigned long stack asm("rsp");
#else
register unsigned long stack asm("sp");
#endif

OPAQUE int keeps_stack_pointer(void) {
  unsigned long before = stack;
  asm volatile("nop" : "+r"(stack));
  return stack == before;
}

#ifdef __riscv
register unsigned long thread asm("tp");

OPAQUE int sees_each_write(void) {
  unsigned long before = thread;
  thread = before + 16;
  unsigned long moved = thread;
  thread = before;
  return moved == before + 16 && thread == before;
}
#else
OPAQUE int sees_each_write(void) { return 1; }
#endif

int main(void) {
  CHECK(keeps_stack_pointer());
  CHECK(sees_each_write());
  return 0;
}
