// The first letter of the argument chooses a fault. Without one, every access is in bounds.
#include <limits.h>
#include <stdlib.h>

volatile int global[4];

int main(int count, char **words) {
  char fault = count > 1 ? words[1][0] : 0;
  volatile int stack[4], *heap = malloc(4 * sizeof(int));
  heap[fault == 'h' ? 2 + count : 3] = 1;
  stack[fault == 's' ? 2 + count : 3] = 1;
  global[fault == 'g' ? 2 + count : 3] = 1;
  stack[0] = fault == 'i' ? INT_MAX : 0;
  stack[0] += count;
  free((void *)heap);
  return 0;
}
