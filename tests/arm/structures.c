// Each intrinsic that works on a sequence of registers, against a model of it in plain memory.
// Prints the name of each check that fails.

#include <arm_neon.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char byte;
enum layout { CONSECUTIVE, INTERLEAVED, ALL_LANES, ONE_LANE };

// `memory` is misaligned, and `before` stands for what registers or memory held earlier.
static byte storage[81], *const memory = storage + 1, before[80];

// The element in memory that a lane of a register corresponds to, or -1.
static int place(enum layout layout, int fields, int lanes, int chosen, int field, int lane) {
  switch (layout) {
  case CONSECUTIVE: return field * lanes + lane;
  case INTERLEAVED: return lane * fields + field;
  case ALL_LANES: return field;
  default: return lane == chosen ? field : -1;
  }
}

__attribute__((noinline, optnone)) static void check(const char *name, const void *actual, int stores,
                                                    enum layout layout, int fields, int lanes, int size, int chosen) {
  byte expected[80];
  memcpy(expected, stores ? memory : before, sizeof expected);
  for (int field = 0; field < fields; field++)
    for (int lane = 0; lane < lanes; lane++) {
      int in_memory = size * place(layout, fields, lanes, chosen, field, lane);
      int in_registers = size * (field * lanes + lane);
      if (in_memory >= 0 && stores) memcpy(expected + in_memory, before + in_registers, size);
      if (in_memory >= 0 && !stores) memcpy(expected + in_registers, memory + in_memory, size);
    }
  if (memcmp(expected, actual, stores ? sizeof expected : fields * lanes * size)) puts(name);
}

#define TEST(name) __attribute__((constructor(200))) static void name(void)

#define LOAD(name, type, fields, lanes, layout, lane, ...)                      \
  TEST(test_##name##lane) {                                                     \
    type value;                                                                 \
    memcpy(&value, before, sizeof value);                                       \
    value = name((void *)memory __VA_OPT__(, ) __VA_ARGS__);                    \
    check(#name, &value, 0, layout, fields, lanes, sizeof value / fields / lanes, lane); \
  }

#define STORE(name, type, fields, lanes, layout, lane, ...)                     \
  TEST(test_##name##lane) {                                                     \
    type value;                                                                 \
    byte copy[81];                                                              \
    memcpy(&value, before, sizeof value);                                       \
    memcpy(copy, storage, sizeof copy);                                         \
    name((void *)(copy + 1), value __VA_OPT__(, ) __VA_ARGS__);                 \
    check(#name, copy + 1, 1, layout, fields, lanes, sizeof value / fields / lanes, lane); \
  }

#define SINGLE(q, suffix, type, lanes)                                          \
  LOAD(vld1##q##_##suffix, type##_t, 1, lanes, CONSECUTIVE, 0)                  \
  STORE(vst1##q##_##suffix, type##_t, 1, lanes, CONSECUTIVE, 0)

#define SEVERAL(n, q, suffix, type, lanes)                                      \
  LOAD(vld1##q##_##suffix##_x##n, type##x##n##_t, n, lanes, CONSECUTIVE, 0)     \
  STORE(vst1##q##_##suffix##_x##n, type##x##n##_t, n, lanes, CONSECUTIVE, 0)

#define FIELDS(n, q, suffix, type, lanes)                                       \
  LOAD(vld##n##q##_##suffix, type##x##n##_t, n, lanes, INTERLEAVED, 0)          \
  STORE(vst##n##q##_##suffix, type##x##n##_t, n, lanes, INTERLEAVED, 0)         \
  LOAD(vld##n##q##_dup_##suffix, type##x##n##_t, n, lanes, ALL_LANES, 0)

#define LANE(n, q, suffix, type, lanes, lane)                                   \
  LOAD(vld##n##q##_lane_##suffix, type##x##n##_t, n, lanes, ONE_LANE, lane, value, lane) \
  STORE(vst##n##q##_lane_##suffix, type##x##n##_t, n, lanes, ONE_LANE, lane, lane)

#define EACH(kind, ...) kind(2, __VA_ARGS__) kind(3, __VA_ARGS__) kind(4, __VA_ARGS__)
#define WHOLE(...) SINGLE(__VA_ARGS__) EACH(SEVERAL, __VA_ARGS__) EACH(FIELDS, __VA_ARGS__)
#define ALL(q, suffix, type, lanes, first, second)                              \
  WHOLE(q, suffix, type, lanes)                                                 \
  EACH(LANE, q, suffix, type, lanes, first) EACH(LANE, q, suffix, type, lanes, second)

ALL(, u8, uint8x8, 8, 1, 6)
ALL(, u16, uint16x4, 4, 1, 2)
ALL(, f32, float32x2, 2, 0, 1)
WHOLE(, u64, uint64x1, 1)
WHOLE(q, u8, uint8x16, 16)
ALL(q, u16, uint16x8, 8, 3, 6)
ALL(q, u32, uint32x4, 4, 1, 2)
SINGLE(q, u64, uint64x2, 2)
EACH(SEVERAL, q, u64, uint64x2, 2)

static byte indices[8] = {7, 0, 8, 15, 23, 16, 31, 32};

#define TABLE(n, type)                                                          \
  TEST(test_table##n) {                                                         \
    type table;                                                                 \
    byte zeroed[8], kept[8];                                                    \
    memcpy(&table, memory, sizeof table);                                       \
    vst1_u8(zeroed, vtbl##n##_u8(table, vld1_u8(indices)));                     \
    vst1_u8(kept, vtbx##n##_u8(vld1_u8(before), table, vld1_u8(indices)));      \
    for (int i = 0; i < 8; i++) {                                               \
      int inside = indices[i] < 8 * n;                                          \
      if (zeroed[i] != (inside ? memory[indices[i]] : 0)) puts("vtbl" #n);      \
      if (kept[i] != (inside ? memory[indices[i]] : before[i])) puts("vtbx" #n); \
    }                                                                           \
  }

TABLE(1, uint8x8_t)
TABLE(2, uint8x8x2_t)
TABLE(3, uint8x8x3_t)
TABLE(4, uint8x8x4_t)

__attribute__((constructor(101), optnone, noinline)) static void fill(void) {
  for (int i = 0; i < 80; i++) memory[i] = 1 + i, before[i] = 101 + i;
  __asm__ volatile("" : : "r"(indices) : "memory");
}

int main(void) { puts("done"); }
