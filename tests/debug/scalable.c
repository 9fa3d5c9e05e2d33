// A frame that has scalable vectors among its other variables.
#ifdef __riscv
#include <riscv_vector.h>
typedef vint32m1_t vector;
#define COUNT_FROM(n) __riscv_vadd(__riscv_vreinterpret_i32m1(__riscv_vid_v_u32m1(-1)), n, -1)
#else
#include <arm_sve.h>
typedef svint32_t vector;
#define COUNT_FROM(n) svindex_s32(n, 1)
#endif

volatile int sink, ten = 10;

__attribute__((noinline)) void look(void *one, void *other, void *third) {
  sink = 0; // @look
  __asm__ volatile("" : : "r"(one), "r"(other), "r"(third) : "memory");
}

__attribute__((noinline)) int mixed(int start) {
  int before[2] = {start, start + 1};
  vector low = COUNT_FROM(start);
  vector high = COUNT_FROM(start * 10);
  int after = start * 3;
  look(&low, &high, before); // @mixed
  return before[1] + after + start;
}

__attribute__((noinline)) int dynamic(int count) {
  _Alignas(64) int aligned = count * 2;
  int sized[count];
  vector only = COUNT_FROM(count);
  look(&only, &aligned, sized); // @dynamic
  return aligned + count;
}

int main(void) {
  sink = mixed(ten); // @main
  sink = dynamic(ten - 5);
  return 0;
}
