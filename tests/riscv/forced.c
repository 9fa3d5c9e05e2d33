// Atomics on a single core without the A extension. The status counts the widths that fail.

#ifdef RUNTIME
#define ROUTINE(Type, bytes)                                                           \
  Type swap##bytes(Type *at, Type old, Type new) asm("__sync_val_compare_and_swap_" #bytes); \
  Type swap##bytes(Type *at, Type old, Type new) {                                     \
    Type found = *at;                                                                  \
    if (found == old) *at = new;                                                       \
    return found;                                                                      \
  }
ROUTINE(unsigned char, 1) ROUTINE(unsigned short, 2) ROUTINE(unsigned, 4) ROUTINE(unsigned long, 8)
asm(".globl _start\n_start: call check; li a7, 93; ecall");
#else
#define FAILS(Type)                                                                    \
  ({                                                                                   \
    static _Atomic Type value;                                                         \
    Type expected = -7;                                                                \
    value = -9;                                                                        \
    value += 2;                                                                        \
    !__c11_atomic_compare_exchange_strong(&value, &expected, -3, 5, 5) || value != -3; \
  })
int check(void) { return FAILS(signed char) + FAILS(short) + FAILS(int) + FAILS(long); }
#endif
