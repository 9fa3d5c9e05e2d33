// Unwinds from the bottom of frames.ll, and says what `main` is then found to have in registers.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

void top(void);
int main(void);

static int depth;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
  if (_Unwind_GetRegionStart(context) != ((uintptr_t)main & ~1)) return depth++, _URC_NO_REASON;
  printf("%d %d %d\n", depth, (int)_Unwind_GetGR(context, 5), (int)_Unwind_GetGR(context, 9));
  return _URC_END_OF_STACK;
}

void bottom(void) {
  _Unwind_Backtrace(visit, 0);
  __asm__ volatile("");
}

void check_aligned(void *address, uint64_t alignment) {
  if ((uintptr_t)address % alignment) abort();
}

int main(void) {
  register int low __asm__("r5") = 55, high __asm__("r9") = 99;
  __asm__ volatile("" : "+r"(low), "+r"(high));
  top();
  __asm__ volatile("" : : "r"(low), "r"(high));
}
