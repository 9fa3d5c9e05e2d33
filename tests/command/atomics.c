// Every read-modify-write at every width, in several orders. It prints what each one saw and left.

#include <stdio.h>

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 widest;
#else
typedef unsigned long long widest;
#endif

enum { HALF = 4 * sizeof(widest) };

static void show(widest value) {
  printf("%016llx%016llx\n", (unsigned long long)(value >> HALF), (unsigned long long)value);
}

#define TRY(T)                                                                                  \
  {                                                                                             \
    static T cells[3];                                                                          \
    T *volatile opaque = &cells[1], *p = opaque;                                                \
    T step = (T)((widest)0x8123456789abcdef << HALF | 0xfedcba9876543291), seen = 5;            \
    __atomic_store_n(p, step, __ATOMIC_RELEASE);                                                \
    show(__atomic_fetch_add(p, step, __ATOMIC_SEQ_CST));                                        \
    show(__atomic_fetch_sub(p, 77, __ATOMIC_RELAXED));                                          \
    show(__atomic_fetch_and(p, ~step, __ATOMIC_RELEASE));                                       \
    show(__atomic_fetch_or(p, step >> 1, __ATOMIC_ACQUIRE));                                    \
    show(__atomic_fetch_xor(p, step, __ATOMIC_RELAXED));                                        \
    show(__atomic_fetch_nand(p, step, __ATOMIC_ACQ_REL));                                       \
    show(__atomic_exchange_n(p, step, __ATOMIC_ACQ_REL));                                       \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);                                                    \
    for (int round = 0; round < 2; round++) {                                                   \
      show(__atomic_compare_exchange_n(p, &seen, -3, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));   \
      show(seen);                                                                               \
    }                                                                                           \
    show(__atomic_load_n(p, __ATOMIC_ACQUIRE));                                                 \
    show(cells[0] | cells[2]);                                                                  \
  }

int main(void) {
  TRY(signed char) TRY(unsigned short) TRY(int) TRY(unsigned long) TRY(widest)
}
