// Code that `__builtin_constant_p` or `__builtin_object_size` rules out is neither compiled nor
// linked, even where no optimiser has answered them.

void undefined(void);
void forbidden(void) __attribute__((error("ruled out")));

volatile int unknown = 4;
char *volatile somewhere;

int main(void) {
  int x = unknown, steps = 0;
  if (__builtin_constant_p(x))
    __asm__(".if %c0\n.endif" : : "i"(x));
  if (__builtin_constant_p(x) && x > 3)
    forbidden();
  if (__builtin_expect(__builtin_constant_p(x), 0))
    undefined();
  if (__builtin_constant_p(x) & (x > 3))
    undefined();
  if (__builtin_object_size(somewhere, 0) / sizeof(int) < 2)
    undefined();
  if ((long)__builtin_object_size(somewhere, 2) > 0)
    undefined();
  switch (__builtin_constant_p(x) + 2) {
  case 2:
    steps++;
    break;
  default:
    undefined();
  }
  steps += !__builtin_constant_p(x) ? x : (undefined(), 0);
  return steps != 5;
}
