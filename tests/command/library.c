// Everything that holds a distance or an address in code: a jump table, labels, constants,
// thread-locals, calls within the section, and unwind entries.

int report(int);

_Thread_local int general = 5;
static _Thread_local int own = 7;
int shared = 40;

__attribute__((noinline)) static int scaled(int x) { return x * 1.2345; }

int dispatch(int x) {
  switch (x) {
  case 0: return scaled(shared++);
  case 1: return report(x) + 1;
  case 2: return shared + scaled(x);
  case 3: return general++ + own++;
  case 4: return scaled(x) - 1;
  case 5: shared = x;
  }
  return 0;
}

int computed(int x) {
  static const int distances[] = {&&first - &&first, &&second - &&first};
  goto *(&&first + distances[x]);
first:
  return report(x) + 2;
second:
  return scaled(x + 5);
}
