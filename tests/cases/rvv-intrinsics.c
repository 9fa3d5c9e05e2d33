// targets: rvv
// What a call of one intrinsic at a time cannot show: faults, tuples that cross calls, loops and
// memory, and the state that one instruction leaves to the next.

#include <fenv.h>
#include <riscv_vector.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))

APART static size_t length_of(const char *text) {
  for (size_t done = 0, read;; done += read) {
    vuint8m2_t bytes = __riscv_vle8ff_v_u8m2((const uint8_t *)text + done, &read, -1);
    long end = __riscv_vfirst(__riscv_vmseq(bytes, 0, read), read);
    if (end >= 0) return done + end;
  }
}

// The length after the load is shorter than before it, and the fill needs the one before.
APART static size_t load_then_fill(const uint8_t *from, uint8_t *to, size_t count) {
  size_t read;
  __riscv_vle8ff_v_u8m1(from, &read, count);
  __riscv_vse8(to, __riscv_vmv_v_x_u8m1(7, count), count);
  return read;
}

APART vint32m2x3_t rotated(vint32m2x3_t fields) {
  return __riscv_vcreate_v_i32m2x3(__riscv_vget_i32m2(fields, 1), __riscv_vget_i32m2(fields, 2),
                                   __riscv_vget_i32m2(fields, 0));
}

// The last two find no registers.
APART int firsts(vint32m1_t a, vint32m4x2_t b, vint32m1x3_t c, vint32m2x3_t d, vint16mf2x5_t e) {
  return __riscv_vmv_x(a) + 10 * __riscv_vmv_x(__riscv_vget_i32m4(b, 1)) +
         100 * __riscv_vmv_x(__riscv_vget_i32m1(c, 2)) + 1000 * __riscv_vmv_x(__riscv_vget_i32m2(d, 2)) +
         10000 * __riscv_vmv_x(__riscv_vget_i16mf2(e, 1));
}

APART static float third(float one, int up) {
  vfloat32m1_t ones = __riscv_vfmv_v_f_f32m1(one, 1);
  return __riscv_vfmv_f(up ? __riscv_vfdiv(ones, 3.0f, __RISCV_FRM_RUP, 1)
                           : __riscv_vfdiv(ones, 3.0f, __RISCV_FRM_RDN, 1));
}

APART static int averages(int8_t x, int8_t y) {
  vint8m1_t xs = __riscv_vmv_v_x_i8m1(x, 1);
  return 10 * __riscv_vmv_x(__riscv_vaadd(xs, y, __RISCV_VXRM_RNU, 1)) +
         __riscv_vmv_x(__riscv_vaadd(xs, y, __RISCV_VXRM_RDN, 1));
}

APART static int set_first(size_t length) {
  return __riscv_vmv_x(__riscv_vmv_s_tu(__riscv_vmv_v_x_i32m1(1, 2), 2, length));
}

// Only one lane of the sum is stored, but all of its operand count.
APART static void count_lanes(int *to) {
  vint32m1_t ones = __riscv_vmv_v_x_i32m1(1, -1);
  __riscv_vse32(to, __riscv_vredsum(ones, ones, -1), 1);
}

APART static int sum_of_odd(const int *from, size_t count) {
  size_t all = __riscv_vsetvlmax_e32m8();
  vint32m8_t sums = __riscv_vmv_v_x_i32m8(0, all);
  for (size_t step; count; count -= step, from += step) {
    step = __riscv_vsetvl_e32m8(count);
    vint32m8_t next = __riscv_vle32_v_i32m8(from, step);
    sums = __riscv_vadd_tumu(__riscv_vmsne(__riscv_vand(next, 1, step), 0, step), sums, sums, next, step);
  }
  return __riscv_vmv_x(__riscv_vredsum(sums, __riscv_vmv_s_x_i32m1(0, 1), all));
}

int main(void) {
  char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page + 4096, 4096, PROT_NONE);
  memset(page, 'x', 4095);
  for (size_t length = 0; length < 300; length += 13)
    if (length_of(page + 4095 - length) != length) return 1;
  uint8_t filled[8] = {0};
  if (load_then_fill((uint8_t *)page + 4093, filled, 8) > 3 || filled[7] != 7) return 2;

  int numbers[301], out[6];
  for (int i = 0; i < 301; i++) numbers[i] = i + 1;
  vint32m2x3_t fields = __riscv_vlseg3e32_v_i32m2x3(numbers, 2);
  for (volatile int i = 0; i < 4; i++) fields = rotated(fields);
  __riscv_vsseg3e32(out, fields, 2);
  if (memcmp(out, (int[]){2, 3, 1, 5, 6, 4}, sizeof out)) return 3;
  if (firsts(__riscv_vle32_v_i32m1(numbers + 8, 1), __riscv_vlseg2e32_v_i32m4x2(numbers, 1),
             __riscv_vlseg3e32_v_i32m1x3(numbers, 1), fields,
             __riscv_vlseg5e16_v_i16mf2x5((short[]){4, 5, 6, 7, 8}, 1)) != 51329)
    return 4;

  volatile float one = 1;
  if (third(one, 1) != 0x1.555556p-2f || third(one, 0) != 0x1.555554p-2f) return 5;
  if (fegetround() != FE_TONEAREST) return 6;
  volatile size_t none = 0;
  if (averages(none + 2, 5) != 43) return 7;
  if (set_first(none) != 1 || set_first(none + 1) != 2) return 8;
  count_lanes(out);
  if (out[0] != (int)__riscv_vlenb() / 4 + 1) return 9;
  return sum_of_odd(numbers, none + 301) == 151 * 151 ? 0 : 10;
}
