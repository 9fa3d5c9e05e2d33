/* Hashes inputs of many lengths. On x86 each implementation that the processor has must give what
   the portable one does. */

#include "blake3.h"
#include <stdio.h>
#include <string.h>

static uint8_t input[40000];

/* One digest of the digests, plain and keyed, with long outputs. */
static void digest(uint8_t all[BLAKE3_OUT_LEN]) {
  blake3_hasher outer, inner;
  blake3_hasher_init(&outer);
  for (size_t length = 0; length < sizeof input; length += 1 + length / 2) {
    uint8_t output[1100];
    if (length % 2)
      blake3_hasher_init_keyed(&inner, input + 7);
    else
      blake3_hasher_init(&inner);
    blake3_hasher_update(&inner, input, length);
    blake3_hasher_finalize(&inner, output, sizeof output);
    blake3_hasher_update(&outer, output, sizeof output);
  }
  blake3_hasher_finalize(&outer, all, BLAKE3_OUT_LEN);
}

int main(void) {
  uint8_t best[BLAKE3_OUT_LEN];
  for (size_t i = 0; i < sizeof input; i++) input[i] = i % 251;
  digest(best);
#if defined(__x86_64__) && defined(BLAKE3_TESTING)
  /* The dispatcher has a bit for each extension, the oldest lowest. */
  extern int g_cpu_features;
  for (int present = g_cpu_features, kept = 127; kept; kept /= 2) {
    uint8_t other[BLAKE3_OUT_LEN];
    g_cpu_features = present & kept / 2;
    digest(other);
    if (memcmp(best, other, sizeof best)) {
      printf("features %#x give another digest\n", g_cpu_features);
      return 0;
    }
  }
#endif
  for (size_t i = 0; i < sizeof best; i++) printf("%02x", best[i]);
  printf("\n");
}
