// targets: sve rvv
// Operands in the registers that reach the objects of a realigned frame with scalable slots.

#ifdef __aarch64__
#include <arm_sve.h>
typedef svint64_t Vector;
#define BASE "x19"
#define SCRATCH "x16"
#else
#include <riscv_vector.h>
typedef vint32m2_t Vector;
#define BASE "s1"
#define SCRATCH "t5"
#endif

__attribute__((noinline)) static void fill(volatile int *vector, volatile long *aligned) {
  *vector = 5, *aligned = 7;
}

int main(void) {
  _Alignas(64) long aligned;
  Vector vector;
  fill((int *)&vector, &aligned);
  register long base asm(BASE) = 100, scratch asm(SCRATCH) = 1000;
  asm volatile("add " SCRATCH ", " SCRATCH ", " BASE : "+r"(scratch) : "r"(base));
  long sum = scratch;
  return sum + aligned + *(volatile int *)&vector != 1112;
}
