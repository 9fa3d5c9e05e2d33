// gcc's side of scalable.ll. Prints how many lanes or kept registers are wrong.

#include <arm_sve.h>
#include <stdio.h>

#define PARAMETERS                                                                              \
  svint32_t a, svint32_t b, svint32_t c, svint32_t d, svint32_t e, svint32_t f, svint32_t g,    \
      double x, svint32_t h, svbool_t p, svbool_t q, svbool_t r, svbool_t s, svbool_t t, int k

svint32_t ours(PARAMETERS);

// Every argument has another weight.
svint32_t theirs(PARAMETERS) {
  svint32_t sum = svdup_s32(k + x);
#define MIX(mask, term) sum = svadd_m(mask, svmul_x(svptrue_b32(), sum, 3), term)
  MIX(p, a), MIX(q, b), MIX(r, c), MIX(s, d), MIX(t, e), MIX(p, f), MIX(q, g), MIX(t, h);
  return sum;
}

// `scramble` destroys all that C's convention lets it. `lost_registers` gives each register that
// the SVE convention keeps a value, calls `keeps`, and counts the bytes that changed.
int lost_registers(void);
asm("  .globl scramble\n"
    "scramble:\n"
    "  .irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    "  mov z\\n\\().b, #-1\n"
    "  .endr\n"
    "  .irp n, 8,9,10,11,12,13,14,15\n"
    "  fmov d\\n, d\\n\n"
    "  .endr\n"
    "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
    "  pfalse p\\n\\().b\n"
    "  .endr\n"
    "  ret\n"
    "lost_registers:\n"
    "  str x30, [sp, #-80]!\n"
    "  stp d8, d9, [sp, #16]; stp d10, d11, [sp, #32]; stp d12, d13, [sp, #48]; stp d14, d15, [sp, #64]\n"
    "  .irp n, 8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n"
    "  mov z\\n\\().b, #\\n\n"
    "  .endr\n"
    "  .irp n, 4,5,6,7,8,9,10,11,12,13,14,15\n"
    "  mov x0, #\\n; whilelo p\\n\\().b, xzr, x0\n"
    "  .endr\n"
    "  bl keeps\n"
    "  mov x0, #0; ptrue p0.b\n"
    "  .irp n, 8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n"
    "  mov z0.b, #\\n; cmpne p1.b, p0/z, z\\n\\().b, z0.b; incp x0, p1.b\n"
    "  .endr\n"
    "  .irp n, 4,5,6,7,8,9,10,11,12,13,14,15\n"
    "  mov x1, #\\n; whilelo p1.b, xzr, x1; eor p1.b, p0/z, p1.b, p\\n\\().b; incp x0, p1.b\n"
    "  .endr\n"
    "  ldp d8, d9, [sp, #16]; ldp d10, d11, [sp, #32]; ldp d12, d13, [sp, #48]; ldp d14, d15, [sp, #64]\n"
    "  ldr x30, [sp], #80\n"
    "  ret\n");

#define V(n) svindex_s32(n, n + 1)
#define P(n) svcmpne(svptrue_b32(), svand_x(svptrue_b32(), V(0), n), 0)
#define ARGUMENTS V(1), V(2), V(3), V(4), V(5), V(6), V(7), 9.0, V(8), P(1), P(2), P(3), P(5), P(6), 11

int main(void) {
  svbool_t all = svptrue_b32();
  svint32_t expected = svadd_x(all, theirs(ARGUMENTS), V(8));
  int wrong = svcntp_b32(all, svcmpne(all, ours(ARGUMENTS), expected));
  printf("%d %d\n", wrong, lost_registers());
}
