// Single-steps through frames.ll, and unwinds to `main` from every instruction.

#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

void top(void);
int main(void);

static volatile int steps, lost, deepest;

struct walk {
  int depth, reached_main;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
  struct walk *walk = argument;
  walk->depth++;
  walk->reached_main = _Unwind_GetRegionStart(context) == (uintptr_t)main;
  return walk->reached_main ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void step(int signal) {
  struct walk walk = {0, 0};
  _Unwind_Backtrace(visit, &walk);
  steps++;
  lost += !walk.reached_main;
  if (walk.depth > deepest) deepest = walk.depth;
}

void bottom(void) {}

void check_aligned(void *address, uint64_t alignment) {
  if ((uintptr_t)address % alignment || (uintptr_t)__builtin_frame_address(0) % 16) abort();
}

int main(void) {
  signal(SIGTRAP, step);
  // The trap flag raises SIGTRAP after each instruction.
  __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "memory", "cc");
  top();
  __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" ::: "memory", "cc");
  // Beside the twelve functions: the handler, the signal's frame, `bottom` and `main`.
  printf("stepped %s, lost %d, depth %d\n", steps > 200 ? "enough" : "too little", lost, deepest - 4);
}
