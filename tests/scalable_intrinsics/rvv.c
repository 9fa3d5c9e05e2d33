// Intrinsics whose signatures have changed since LLVM 14.

#include <riscv_vector.h>

int printf(const char *, ...);

#if __clang_major__ < 16
#define V(name) name
#define OLD(value) value,
#else
#define V(name) __riscv_##name
#define OLD(value)
#endif

int pairs[] = {1, 10, 2, 20, 3, 30};
volatile size_t three = 3;

int main(void) {
  size_t length = V(vsetvl_e32m2)(three);
  vint32m2_t small, large;
#if __clang_major__ < 17
  V(vlseg2e32_v_i32m2)(&small, &large, pairs, length);
#else
  vint32m2x2_t both = V(vlseg2e32_v_i32m2x2)(pairs, length);
  small = V(vget_i32m2)(both, 0), large = V(vget_i32m2)(both, 1);
#endif
  vbool16_t all = V(vmslt_vv_i32m2_b16)(small, large, length);
  vint32m2_t sums = V(vadd_vv_i32m2_m)(all, OLD(small) V(vsub_vx_i32m2)(small, 1, length), large, length);
  vfloat32m2_t reals = V(vfcvt_f_x_v_f32m2)(V(vslidedown_vx_i32m2)(OLD(sums) sums, 1, 2), 2);
  reals = V(vfmacc_vv_f32m2)(V(vfmv_v_f_f32m2)(0.5f, 2), reals, V(vfadd_vf_f32m2)(reals, 1, 2), 2);
  float out[2];
  V(vse32_v_f32m2)(out, reals, 2);
  printf("%g %g\n", out[0], out[1]);
  return 0;
}
