// targets: sve
// What a call of one intrinsic at a time cannot show: faults, tuples that cross calls and loops,
// predicates that change their lanes, and more values than an instruction can name.

#include <arm_sve.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))

APART static size_t length_of(const char *text) {
  for (size_t done = 0;;) {
    svsetffr();
    svuint8_t bytes = svldff1(svptrue_b8(), (const uint8_t *)text + done);
    svbool_t read = svrdffr(), ends = svcmpeq(read, bytes, 0);
    done += svcntp_b8(read, svbrkb_z(read, ends));
    if (svptest_any(read, ends)) return done;
  }
}

APART svint32x3_t rotated(svint32x3_t fields) {
  return svcreate3(svget3(fields, 1), svget3(fields, 2), svget3(fields, 0));
}

// A predicate of words has no bit between its lanes, whatever it was made from.
APART static uint64_t bytes_of(svbool_t bytes) {
  return svcntp_b8(svptrue_b8(), svzip1_b32(bytes, bytes)) +
         1000 * svcntp_b8(svptrue_b8(), svcmpeq(bytes, svdup_s32(1), svindex_s32(1, 0)));
}

#define TEN(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7) each(8) each(9)

// Only eight registers can give a lane, and only eight predicates can govern.
APART static float by_lanes(const float *from) {
#define LOAD(n)                                                                                   \
  svfloat32_t v##n = svld1rq(svptrue_b32(), from + n);                                            \
  svbool_t p##n = svwhilelt_b32(0, (int)from[n] % 2);
#define ADD(n) sum = svadd_m(p##n, svmla_lane(sum, one, v##n, 1), 100);
  svfloat32_t sum = svdup_f32(0), one = svdup_f32(1);
  TEN(LOAD)
  for (volatile int i = 0; i < 2; i++) {
    TEN(ADD)
  }
  return svlasta(svpfalse(), sum);
}

int main(void) {
  char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page + 4096, 4096, PROT_NONE);
  memset(page, 'x', 4095);
  for (size_t length = 0; length < 300; length += 13)
    if (length_of(page + 4095 - length) != length) return 1;

  int out[6];
  svbool_t two = svptrue_pat_b32(SV_VL2);
  svint32x3_t fields = svld3(two, (int[]){1, 2, 3, 4, 5, 6});
  for (volatile int i = 0; i < 4; i++) fields = rotated(fields);
  svst3(two, out, svset3(fields, 2, svrev(svrev(svget3(fields, 2)))));
  if (memcmp(out, (int[]){2, 3, 1, 5, 6, 4}, sizeof out)) return 2;

  volatile int five = 5;
  if (bytes_of(svwhilelt_b8(0, five)) != 2010) return 3;
  float numbers[13];
  for (int i = 0; i < 13; i++) numbers[i] = i + five - 5;
  return by_lanes(numbers) == 2 * (55 + 500) ? 0 : 4;
}
