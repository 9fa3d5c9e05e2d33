// A dynamic allocation keeps its address when another one moves the stack pointer.

volatile int three = 3;

__attribute__((noinline)) static void fill(volatile int *to, int value) {
  *to = value;
}

int main(void) {
  int first[three];
  int second[three];
  fill(first, 1);
  fill(second, 2);
  return first[0] != 1 ? 1 : second[0] != 2 ? 2 : 0;
}
