// Compares the back end's build of the loop in SOURCE with the one that is compiled here.

#define NAME reference
#include SOURCE

#include <stdio.h>
#include <string.h>

void loop(out_type *out, const a_type *a, const b_type *b);

static uint64_t random_bits(void) {
  static uint64_t state = 88172645463325252;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Floats are small multiples of 1/4, so that sums are exact in any order, fused or not. Signed
// integers that are not promoted are small enough for their products to fit.
#define FILL(type, array)                                                         \
  for (int i = 0; i < 4 * N; i++) {                                               \
    uint64_t bits = random_bits();                                                \
    if ((type)0.5 != 0) array[i] = ((int)(bits % 129) - 64) / 4.0;                \
    else if ((type)-1 < 0 && sizeof(type) >= 4) array[i] = (int16_t)bits / 2;     \
    else array[i] = bits >> 56 < 32 ? (type)(bits % 5 - 2) : (type)bits;          \
  }

int main(void) {
  // The loops get the arrays from their second elements, which no vector is aligned to.
  static _Alignas(64) out_type actual[4 * N + 1], expected[4 * N + 1];
  static _Alignas(64) a_type a[4 * N + 1];
  static _Alignas(64) b_type b[4 * N + 1];
  FILL(a_type, a);
  FILL(b_type, b);
  FILL(out_type, actual);
  memcpy(expected, actual, sizeof actual);
  loop(actual + 1, a + 1, b + 1);
  reference(expected + 1, a + 1, b + 1);
  for (int i = 0; i <= 4 * N; i++) {
    if (actual[i] == expected[i]) continue;
    fprintf(stderr, "out[%d] is %.20Lg, not %.20Lg\n", i - 1, (long double)actual[i],
            (long double)expected[i]);
    return 1;
  }
  return 0;
}
