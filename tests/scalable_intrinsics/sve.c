// Intrinsics whose names or signatures have changed since LLVM 14.

#include <arm_sve.h>

int printf(const char *, ...);

int numbers[] = {1, 2, 3, 4, 5, 6, 7, 8};

__attribute__((noinline)) svint32x2_t swapped(svint32x2_t pair) {
  return svcreate2(svget2(pair, 1), svget2(pair, 0));
}

int main(void) {
  svbool_t two = svrev_b32(svrev_b32(svptrue_pat_b32(SV_VL2)));
  svint32x3_t triple = svld3(two, numbers);
  svint32x4_t quad = svld4(two, numbers);
  triple = svset3(triple, 2, svrev(svrev(svadd_x(two, svget3(triple, 2), svget4(quad, 3)))));
  svst3(two, numbers, triple);
  svst2(two, numbers, swapped(svld2(two, numbers)));
  for (int i = 0; i < 6; i++) printf("%d ", numbers[i]);
  return 0;
}
