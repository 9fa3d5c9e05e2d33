// Runs dynamic_probes.ll at many distances from a guard page, and counts how often it is jumped over.

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, BELOW = 8 * PAGE };

void grow(int, void **);

static sigjmp_buf faulted;
static char handler_stack[1 << 17];
static void *out;
static int room, missed;

static void on_fault(int signal) { siglongjmp(faulted, 1); }

static void body(void) { grow(4 * PAGE, &out); }

int main(void) {
  char *memory = mmap(0, BELOW + 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + BELOW, PAGE, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  for (room = 128; room < 1024; room += 16) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = memory, .ss_size = BELOW + PAGE + room};
    callee.uc_link = &caller;
    makecontext(&callee, body, 0);
    if (!sigsetjmp(faulted, 1)) swapcontext(&caller, &callee), missed++;
  }
  return missed;
}
