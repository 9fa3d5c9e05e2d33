/* Holds each of ggml's vector dot products against its scalar one, on random blocks. */

#define GGML_COMMON_DECL_C
#include "ggml-common.h"

#include "ggml-cpu/arch-fallback.h"
#include "ggml-cpu/quants.h"
#include "ggml-impl.h"
#include "ggml-quants.h"
#include <stdio.h>
#include <sys/prctl.h>

/* What the kernels need from the rest of ggml. */
float ggml_table_f32_f16[1 << 16], ggml_table_f32_e8m0_half[256], ggml_table_f32_ue4m3[256];
int ggml_cpu_get_sve_cnt(void) { return prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK; }
void ggml_abort(const char *file, int line, const char *format, ...) {
  printf("%s:%d: %s\n", file, line, format);
  exit(2);
}

enum { LENGTH = 3 * QK_K, TRIALS = 8 };
typedef void Dot(int, float *, size_t, const void *, size_t, const void *, size_t, int);

static uint32_t random_bits(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

static ggml_half random_scale(void) { return 0x2c00 + random_bits() % 0x800; }

static int compare(const char *name, Dot *vector, Dot *scalar, void (*fill)(void *),
                   void (*quantise)(const float *, void *, int64_t)) {
  static _Alignas(64) char x[4 * LENGTH], y[4 * LENGTH];
  float values[LENGTH], largest = 0, error = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    float ours, expected;
    for (size_t i = 0; i < sizeof x; i++) x[i] = random_bits();
    for (int i = 0; i < LENGTH; i++) values[i] = random_bits() % 2001 / 1000.f - 1;
    fill(x);
    quantise(values, y, LENGTH);
    vector(LENGTH, &ours, 0, x, 0, y, 0, 1);
    scalar(LENGTH, &expected, 0, x, 0, y, 0, 1);
    largest = fmaxf(largest, fabsf(expected));
    error += fabsf(ours - expected);
  }
  /* The order of the sums differs. */
  int matches = error < 1e-4f * largest;
  if (!matches) printf("%s is off by %g in %g\n", name, error, largest);
  return !matches;
}

/* Each format, that of the other factor, its lanes in a block, and what keeps its scales finite. */
#define ONE b->d = random_scale()
#define TWO b->d = random_scale(), (&b->d)[1] = random_scale()
#define FORMATS(F)                                                                                 \
  F(q1_0, q8_0, QK1_0, ONE) F(q4_0, q8_0, QK4_0, ONE) F(q4_1, q8_1, QK4_1, TWO)                    \
  F(q5_0, q8_0, QK5_0, ONE) F(q5_1, q8_1, QK5_1, TWO) F(q8_0, q8_0, QK8_0, ONE)                    \
  F(mxfp4, q8_0, QK_MXFP4, b->e = 124 + b->e % 4) F(iq4_nl, q8_0, QK4_NL, ONE)                     \
  F(q2_K, q8_K, QK_K, TWO) F(q3_K, q8_K, QK_K, ONE) F(q4_K, q8_K, QK_K, TWO)                       \
  F(q5_K, q8_K, QK_K, TWO) F(q6_K, q8_K, QK_K, ONE) F(tq1_0, q8_K, QK_K, ONE)                      \
  F(tq2_0, q8_K, QK_K, ONE) F(iq2_xxs, q8_K, QK_K, ONE) F(iq2_xs, q8_K, QK_K, ONE)                 \
  F(iq2_s, q8_K, QK_K, ONE) F(iq3_xxs, q8_K, QK_K, ONE) F(iq3_s, q8_K, QK_K, ONE)                  \
  F(iq1_s, q8_K, QK_K, ONE) F(iq4_xs, q8_K, QK_K, ONE)                                             \
  F(iq1_m, q8_K, QK_K, b->scales[7] = (b->scales[7] & 15) | 0x30)

#define DEFINE(name, other, lanes, scale)                                                          \
  static void fill_##name(void *blocks) {                                                          \
    for (block_##name *b = blocks; b < (block_##name *)blocks + LENGTH / lanes; b++) scale;        \
  }
FORMATS(DEFINE)

int main(void) {
  int failures = 0;
  for (int i = 0; i < 1 << 16; i++) ggml_table_f32_f16[i] = GGML_COMPUTE_FP16_TO_FP32(i);
  for (int i = 0; i < 256; i++) ggml_table_f32_e8m0_half[i] = GGML_E8M0_TO_FP32_HALF(i);
#define COMPARE(name, other, lanes, scale)                                                         \
  failures += compare(#name, ggml_vec_dot_##name##_##other,                                        \
                      ggml_vec_dot_##name##_##other##_generic, fill_##name, quantize_row_##other);
  FORMATS(COMPARE)
  if (!failures) printf("all match\n");
}
