// Runs each function of probes.ll on a stack of two pages, with one guard page and then usable
// memory below it.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, BELOW = 64 * PAGE };

void unrolled(void), looped(void), realigned(void), unprobed(void);

static sigjmp_buf faulted;
static char handler_stack[1 << 16];

void use(void *object) {}

static void on_fault(int signal) { siglongjmp(faulted, 1); }

static const char *run(void (*function)(void), char *stack) {
  ucontext_t caller, callee;
  if (sigsetjmp(faulted, 1)) return "hit";
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 2 * PAGE};
  callee.uc_link = &caller;
  makecontext(&callee, function, 0);
  swapcontext(&caller, &callee);
  return "missed";
}

int main(void) {
  char *memory = mmap(0, BELOW + 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + BELOW, PAGE, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  void (*functions[])(void) = {unrolled, looped, realigned, unprobed};
  for (int i = 0; i < 4; i++) puts(run(functions[i], memory + BELOW + PAGE));
}
