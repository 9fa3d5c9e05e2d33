/* Runs each pair of functions on the same inputs, and prints a line for each pair that differs.

   A function reads its arguments from slots and writes its results to slots. A pointer argument
   points into the memory that follows the results. */

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef SCALABLE
enum { SLOT = 256, ARGUMENTS = 14, RESULTS = 9, MEMORY = 5120, POOL = 128, TRIALS = 10 };
#else
enum { SLOT = 64, ARGUMENTS = 10, RESULTS = 4, MEMORY = 512, POOL = 512, TRIALS = 48 };
#endif
typedef void Function(const void *arguments, void *results);

/* For each function, a letter for the lanes of each argument, a colon, and the same for the
   results. `p` is a pointer. */
extern const char *const ours_shapes[];
extern Function *const ours_table[], *const llc_table[];

static const struct Kind {
  char letter;
  int bytes, fraction;
} KINDS[] = {{'b', 1, 0},  {'h', 2, 0}, {'w', 4, 0},  {'x', 8, 0}, {'H', 2, 10},
             {'B', 2, 7}, {'S', 4, 23}, {'D', 8, 52}, {'p', 1, 0}};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static _Alignas(64) uint8_t pools[KIND_COUNT][POOL][SLOT];

static uint64_t random_bits(void) {
  static uint64_t state = 88172645463325252u;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static uint64_t integer_lane(int bits) {
  uint64_t any = random_bits(), near = random_bits() % 3 - 1;
  switch (random_bits() % 8) {
  case 0: return near;
  case 1: return ((uint64_t)1 << (bits - 1)) + near;
  case 2: return ((uint64_t)1 << any % bits) + near;
  case 3: return any % (2 * bits + 5) - bits - 2;
  case 4: return any % 34;
  case 5: return (int64_t)any >> (64 - bits + random_bits() % bits);
  default: return any;
  }
}

static uint64_t float_lane(int bits, int fraction) {
  uint64_t most = ((uint64_t)1 << (bits - 1 - fraction)) - 1, exponent = most / 2;
  uint64_t digits = random_bits() >> (64 - fraction), sign = random_bits() & 1;
  switch (random_bits() % 8) {
  case 0: exponent = random_bits() & 1 ? most : 0, digits *= random_bits() & 1; break;
  case 1: exponent = random_bits() & most; break;
  case 2: exponent = (exponent + random_bits() % 66) & most; break;
  case 3: case 4: digits = digits >> (fraction - 2) << (fraction - 2); /* ties, and equal lanes */
  default: exponent += random_bits() % 5 - 1;
  }
  return sign << (bits - 1) | exponent << fraction | digits;
}

static int kind_of(char letter) {
  int kind = 0;
  while (KINDS[kind].letter != letter) kind++;
  return kind;
}

/* Makes all NaNs in a slot the same. */
static void unify_nans(uint8_t *slot, struct Kind kind) {
  uint64_t magnitude = UINT64_MAX >> (65 - 8 * kind.bytes);
  for (int at = 0; kind.fraction && at < SLOT; at += kind.bytes) {
    uint64_t lane = 0;
    memcpy(&lane, slot + at, kind.bytes);
    if ((lane & magnitude) > magnitude >> kind.fraction << kind.fraction)
      memset(slot + at, 0xff, kind.bytes);
  }
}

static void print(const char *label, const uint8_t *slot) {
  printf("|%s ", label);
  for (int at = 0; at < SLOT; at++) printf("%02x%s", slot[at], at % 8 == 7 ? " " : "");
}

static int agree(int index, const char *shape) {
  static _Alignas(64) uint8_t arguments[ARGUMENTS][SLOT], results[2][RESULTS * SLOT + MEMORY];
  const char *colon = strchr(shape, ':');
  size_t size = strchr(shape, 'p') ? sizeof results[0] : strlen(colon + 1) * SLOT;
  for (int i = 0; shape + i < colon; i++)
    memcpy(arguments[i], pools[kind_of(shape[i])][random_bits() % POOL], SLOT);
  const uint8_t *memory = pools[2][random_bits() % (POOL - 32)];
  for (int side = 0; side < 2; side++) {
    memcpy(results[side], memory, size);
    (side ? llc_table : ours_table)[index](arguments, results[side]);
  }
  if (!memcmp(results[0], results[1], size)) return 1;
  for (int side = 0; side < 2; side++)
    for (int i = 0; colon[i + 1]; i++)
      unify_nans(results[side] + i * SLOT, KINDS[kind_of(colon[i + 1])]);
  for (size_t at = 0; at < size; at += SLOT) {
    if (!memcmp(results[0] + at, results[1] + at, SLOT)) continue;
    printf("%d", index);
    for (int i = 0; shape + i < colon; i++) print("argument", arguments[i]);
    print("ours    ", results[0] + at);
    print("llc     ", results[1] + at);
    printf("\n");
    return 0;
  }
  return 1;
}

int main(void) {
  for (int kind = 0; kind < KIND_COUNT; kind++) {
    int bytes = KINDS[kind].bytes, fraction = KINDS[kind].fraction;
    for (int at = 0; at < POOL * SLOT; at += bytes) {
      uint64_t lane = fraction ? float_lane(8 * bytes, fraction) : integer_lane(8 * bytes);
      /* Some vectors have no set bits, for the instructions that test all lanes. */
      if (at / SLOT % 32) memcpy((uint8_t *)pools[kind] + at, &lane, bytes);
    }
  }
  for (int index = 0; ours_shapes[index]; index++)
    for (int trial = 0; trial < TRIALS && agree(index, ours_shapes[index]); trial++) {}
  printf("done\n");
}
