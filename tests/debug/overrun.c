// Reads past an allocation in a function that is inlined twice over, and prints where it is.
#include <stdio.h>
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

extern char __executable_start[];
volatile int sink, four = 4;

__attribute__((noinline)) void report(void) {
  // The last byte of the call, as an address in the file.
  printf("%#tx\n", (char *)__builtin_return_address(0) - __executable_start - 1);
}

INLINED void inner(volatile int *numbers) {
  sink = numbers[four]; // @read
  report(); // @report
}

INLINED void outer(int *numbers) {
  sink = 1;
  inner(numbers); // @inner
  sink = 2;
}

int main(void) {
  int *numbers = malloc(four * sizeof(int)); // @allocation
  outer(numbers); // @outer
  free(numbers);
  return 0;
}
