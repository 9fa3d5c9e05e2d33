// Calls library.c. A RISC-V linker shortens the calls here, which moves whatever follows them.

#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

int dispatch(int), computed(int), main(void);

static int reached_main;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
  // The lowest bit of a pointer marks Thumb code.
  reached_main |= _Unwind_GetRegionStart(context) == ((uintptr_t)main & -2);
  return _URC_NO_REASON;
}

int report(int x) {
  _Unwind_Backtrace(visit, 0);
  return x;
}

int main(void) {
  dispatch(1);
  printf("%d %d %d %d\n", dispatch(2), dispatch(3), computed(1), reached_main);
}
