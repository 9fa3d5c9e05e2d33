// Loops and vector expressions that Advanced SIMD has special instructions for. Each prints a hash
// of its output.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 256, BYTES = 4 * N * 8 };

static _Alignas(16) unsigned char first[BYTES], second[BYTES], output[BYTES];

static void run(const char *name, void (*kernel)(void *, const void *, const void *), int floats) {
  uint64_t state = 1, hash = 0;
  for (int i = 0; i < BYTES; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    first[i] = state >> 56, second[i] = state >> 48, output[i] = state >> 40;
    // No number is a NaN, whose payload would depend on the order of operands.
    if (floats && i % 4 == 3) first[i] &= 0xbf, second[i] &= 0xbf;
  }
  kernel(output, first, second);
  for (int i = 0; i < BYTES; i++) hash = hash * 1000003 + output[i];
  printf("%s %llx\n", name, (unsigned long long)hash);
}

#define KERNEL(name, Out, In, ...)                                                             \
  __attribute__((noinline)) void name(Out *restrict o, const In *restrict a, const In *restrict b) { \
    __VA_ARGS__;                                                                               \
  }                                                                                            \
  __attribute__((constructor)) static void run_##name(void) { add(#name, name, (In)0.5 != 0); }
#define LOOP(name, Out, In, ...) KERNEL(name, Out, In, for (long i = 0; i < N; i++) { __VA_ARGS__; })

static struct { const char *name; void *kernel; int floats; } kernels[128];

// Constructors run in no fixed order, so the list is kept sorted.
static void add(const char *name, void *kernel, int floats) {
  int at = 0;
  while (kernels[at].name && strcmp(kernels[at].name, name) < 0) at++;
  memmove(kernels + at + 1, kernels + at, (127 - at) * sizeof *kernels);
  kernels[at].name = name, kernels[at].kernel = kernel, kernels[at].floats = floats;
}

#define STRUCTURES(T)                                                                         \
  LOOP(load2_##T, T, T, o[i] = a[2 * i] - a[2 * i + 1])                                       \
  LOOP(load3_##T, T, T, o[i] = (a[3 * i] - a[3 * i + 1]) ^ a[3 * i + 2])                      \
  LOOP(load4_##T, T, T, o[i] = (a[4 * i] - a[4 * i + 1]) ^ (a[4 * i + 2] - a[4 * i + 3]))     \
  LOOP(store2_##T, T, T, o[2 * i] = a[i], o[2 * i + 1] = 7)                                   \
  LOOP(store3_##T, T, T, o[3 * i] = a[i], o[3 * i + 1] = b[i], o[3 * i + 2] = a[i])           \
  LOOP(store4_##T, T, T, o[4 * i] = a[i], o[4 * i + 1] = b[i], o[4 * i + 2] = ~a[i], o[4 * i + 3] = -b[i])
STRUCTURES(uint8_t) STRUCTURES(uint16_t) STRUCTURES(uint32_t) STRUCTURES(uint64_t)

#define WIDENING(W, T)                                                          \
  LOOP(product_##T, W, T, o[i] = (W)a[i] * b[i])                                \
  LOOP(scaled_##T, W, T, o[i] = (W)a[i] * 101)                                  \
  LOOP(accumulate_##T, W, T, o[i] += (W)a[i] * b[i])                            \
  LOOP(deduct_##T, W, T, o[i] -= (W)a[i] * b[i])                                \
  LOOP(long_sum_##T, W, T, o[i] = (W)a[i] + b[i])                               \
  LOOP(long_difference_##T, W, T, o[i] = (W)a[i] - b[i])                        \
  LOOP(wide_sum_##T, W, T, o[i] += a[i])                                        \
  LOOP(distance_##T, W, T, o[i] = __builtin_llabs((int64_t)a[i] - b[i]))        \
  LOOP(shifted_##T, W, T, o[i] = (W)a[i] << 3)
WIDENING(int16_t, int8_t) WIDENING(uint16_t, uint8_t) WIDENING(int32_t, int16_t)
WIDENING(uint32_t, uint16_t) WIDENING(int64_t, int32_t) WIDENING(uint64_t, uint32_t)

#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
LOOP(saturate, int16_t, int32_t, int x = a[i] >> 14; o[i] = CLAMP(x, -32768, 32767))
LOOP(saturate_unsigned, uint8_t, int16_t, int16_t x = a[i] >> 6; o[i] = CLAMP(x, 0, 255))
LOOP(average, uint8_t, uint8_t, o[i] = (a[i] + b[i] + 1) >> 1)
LOOP(shift_and_add, uint32_t, uint32_t, o[i] += a[i] >> 5)
LOOP(lengthen, double, float, o[i] = a[i])
LOOP(shorten, float, double, o[i] = a[i])
KERNEL(dot, int32_t, int8_t, int sum = 0; for (int i = 0; i < N; i++) sum += a[i] * b[i]; *o = sum)
KERNEL(dot_unsigned, uint32_t, uint8_t, int sum = 0; for (int i = 0; i < N; i++) sum += a[i] * b[i]; *o = sum)
KERNEL(total, uint32_t, uint8_t, int sum = 0; for (int i = 0; i < N; i++) sum += a[i]; *o = sum)

typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef uint16_t u16x4 __attribute__((vector_size(8)));
typedef float f32x4 __attribute__((vector_size(16)));
#define X(V) (*(const V *)a)
#define Y(V) (*(const V *)b)
#define PICK __builtin_shufflevector
#define PAIRS(V) PICK(X(V), Y(V), 0, 2, 4, 6) + PICK(X(V), Y(V), 1, 3, 5, 7)
KERNEL(pairs, u32x4, uint32_t, *o = PAIRS(u32x4))
KERNEL(float_pairs, f32x4, float, *o = PAIRS(f32x4))
KERNEL(by_lane, u16x8, uint16_t, u16x8 y = Y(u16x8) ^ *o; *o += X(u16x8) * PICK(y, y, 5, 5, 5, 5, 5, 5, 5, 5))
KERNEL(float_by_lane, f32x4, float, f32x4 y = -Y(f32x4); *o = X(f32x4) * PICK(y, y, 3, 3, 3, 3))
KERNEL(table, u16x8, uint16_t, *o = PICK(X(u16x8), Y(u16x8), 9, 2, 2, 15, 0, 7, 12, 1))
KERNEL(high_halves, u16x4, uint32_t, *o = __builtin_convertvector(X(u32x4) >> 11, u16x4))

int main(void) {
  for (int i = 0; kernels[i].name; i++) run(kernels[i].name, kernels[i].kernel, kernels[i].floats);
}
