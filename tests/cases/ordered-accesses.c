// Atomic loads, stores and fences of every width, and the builtins that trap or read the machine's state.

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

#define CHECK(number, condition) \
  if (!(condition)) return number

#define ROUND_TRIP(number, type, value)                                                  \
  static type cell##number[3] = {1, 0, 2};                                               \
  __atomic_store_n(&cell##number[opaque(1)], value, __ATOMIC_SEQ_CST);                   \
  CHECK(number, __atomic_load_n(&cell##number[opaque(1)], __ATOMIC_ACQUIRE) == (value)); \
  __atomic_store_n(&cell##number[opaque(1)], 7, __ATOMIC_RELEASE);                       \
  CHECK(number, __atomic_load_n(&cell##number[opaque(1)], __ATOMIC_SEQ_CST) == 7);       \
  CHECK(number, cell##number[opaque(0)] == 1 && cell##number[opaque(2)] == 2)

static int opaque(volatile int value) { return value; }

__attribute__((noinline)) static uintptr_t inner_frame(void) {
  return (uintptr_t)__builtin_frame_address(0);
}

static sigjmp_buf before_trap;

static void leave(int signal) { siglongjmp(before_trap, signal); }

static int traps(int for_debugger) {
  signal(SIGILL, leave);
  signal(SIGTRAP, leave);
  if (sigsetjmp(before_trap, 1)) return 1;
  if (for_debugger)
    __builtin_debugtrap();
  else
    __builtin_trap();
  return 0;
}

int main(void) {
  ROUND_TRIP(1, uint8_t, 0xf1);
  ROUND_TRIP(2, uint16_t, 0xf1e2);
  ROUND_TRIP(3, uint32_t, 0xf1e2d3c4);
  ROUND_TRIP(4, uint64_t, 0xf1e2d3c4b5a69788);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);

  // A prefetch never faults.
  __builtin_prefetch((void *)(uintptr_t)opaque(0));
  __builtin_prefetch(before_trap, 1, 0);

  uintptr_t depth = (uintptr_t)__builtin_frame_address(0) - inner_frame();
  CHECK(5, depth > 0 && depth < 4096);
  intptr_t distance = (char *)pthread_self() - (char *)__builtin_thread_pointer();
  CHECK(6, distance > -4096 && distance < 4096);
  uint64_t before = __builtin_readcyclecounter();
  CHECK(7, __builtin_readcyclecounter() >= before);
  CHECK(8, traps(opaque(0)) && traps(opaque(1)));
  return 0;
}
