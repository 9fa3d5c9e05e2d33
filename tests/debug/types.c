// Every kind of type that C describes, in globals and in locals.
enum colour { RED, GREEN = 5, BELOW = -3 };
enum big { HUGE_ONE = 0x80000000u };
typedef struct node {
  int value;
  struct node *next;
} node;
struct bits {
  unsigned low : 3;
  int middle : 9;
  unsigned long long high : 40;
  _Bool flag : 1;
};
union word {
  unsigned whole;
  unsigned char bytes[4];
};
struct nested {
  struct { short x, y; };
  union { int i; float f; } either;
  char tail[];
};
struct pair { int first; double second; };
typedef int lanes __attribute__((vector_size(16)));
struct hidden;

node last = {2, 0}, first = {1, &last};
struct bits bits = {5, -200, 0x123456789a, 1};
union word word = {0x04030201};
struct nested nested = {{-1, 2}, {.f = 1.5f}};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
const char *const volatile greeting = "hello";
enum colour colour = BELOW;
enum big big = HUGE_ONE;
double _Complex rotation = 1.5 + 2.0i;
long double extended = 0.625L;
lanes vector = {1, 2, 3, 4};
struct hidden *hidden;
_Thread_local int own = 42;
static const int folded = 99;
volatile int sink, three = 3;

__attribute__((noinline)) int apply(int (*function)(int, ...), struct pair pair, node *restrict list) {
  static int calls = 10;
  enum colour local = three + 2;
  struct pair copy = {pair.first + 1, pair.second * 2};
  unsigned long long wide = (unsigned long long)three << 33;
  lanes more = vector + three;
  _Bool truth = three > 2;
  calls += three;
  sink = function(folded); // @apply
  vector = more;
  sink = truth;
  sink = wide >> three;
  return local + copy.first + copy.second + list->value + calls + own + pair.first + pair.second;
}

__attribute__((noinline)) int variadic(int count, ...) {
  return sink = count;
}

int main(void) {
  own += three;
  sink = apply(variadic, (struct pair){three, three / 4.0}, &first);
  return 0;
}
