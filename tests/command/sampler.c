// Interrupts frames.ll at many instructions, and unwinds to `main` from each. The hardware may have no
// trap flag, so a timer picks them.

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

void top(void);
int main(void);

static volatile int samples, lost, running;
static timer_t timer;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *reached) {
  *(int *)reached = _Unwind_GetRegionStart(context) == (uintptr_t)main;
  return *(int *)reached ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void sample(int signal) {
  int reached = 0;
  if (running) {
    _Unwind_Backtrace(visit, &reached);
    samples++;
    lost += !reached;
  }
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000}, 0);
}

void bottom(void) {}

void check_aligned(void *address, uint64_t alignment) {
  if ((uintptr_t)address % alignment) abort();
}

int main(void) {
  signal(SIGALRM, sample);
  timer_create(CLOCK_MONOTONIC, 0, &timer);
  sample(0);
  for (running = 1; samples < 1000;) top();
  running = 0;
  printf("lost %d\n", lost);
}
