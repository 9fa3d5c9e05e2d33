// flags: -std=c++14
// Exceptions through every kind of frame, with values that must survive the unwinding.
#include <alloca.h>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <vector>

#define OPAQUE __attribute__((noinline))
#define CHECK(condition) \
  if (!(condition)) return __LINE__

static volatile int one = 1;
static int destroyed;

struct Counted {
  int weight;
  ~Counted() { destroyed += weight; }
};
struct Base {
  virtual ~Base() {}
  int tag = 7;
};
struct Other {
  long padding = 0;
};
struct Derived : Other, Base {};
namespace {
struct Local {
  int value;
};
}  // namespace

OPAQUE static void raise(int kind) {
  switch (kind * one) {
    case 1: throw 42;
    case 2: throw 2.5;
    case 3: throw Derived();
    case 4: throw Local{9};
    case 5: throw "text";
    case 6: std::vector<int>().at(3);
  }
}

OPAQUE static int classify(int kind) {
  try {
    Counted counted{100};
    raise(kind);
  } catch (int value) {
    return value;
  } catch (double value) {
    return int(value * 2);
  } catch (const Base &base) {
    return base.tag;
  } catch (Local local) {
    return local.value;
  } catch (const std::out_of_range &) {
    return -6;
  } catch (...) {
    return -1;
  }
  return 0;
}

// The handler sees values that differ by the call that threw.
OPAQUE static double stage_reached(int thrower) {
  int stage = 0;
  long long wide = one;
  double real = one;
  try {
    for (int round = 0; round < 3; round++) {
      raise(thrower == stage), stage++, wide <<= 7;
      raise(thrower == stage), stage++, real *= 1.5;
    }
  } catch (int) {
    return stage + double(wide) + real;
  }
  return -1;
}

// Each of these frames overwrites the registers that its caller keeps values in.
OPAQUE static long busy(int depth) {
  long a = one, b = one + 1, c = one + 2, d = one + 3, e = one + 4, f = one + 5;
  double x = one, y = one * 2.0, z = one * 3.0;
  if (depth == 0) raise(1);
  return busy(depth - 1) * a + b * c + d * e + f + long(x * y + z) * one;
}

OPAQUE static void fill(void *memory, int size) {
  for (int i = 0; i < size; i++) static_cast<volatile char *>(memory)[i] = char(i);
}

OPAQUE static int realigned(int size, bool catches) {
  alignas(128) char fixed[200];
  Counted counted{1};
  char *dynamic = static_cast<char *>(alloca(size));
  fill(fixed, 200), fill(dynamic, size);
  try {
    busy(3);
  } catch (int) {
    if (!catches) throw;
  }
  return fixed[100] + dynamic[size - 1] + int(reinterpret_cast<uintptr_t>(fixed) % 128);
}

OPAQUE static int large(int kind) {
  char buffer[70000];
  fill(buffer, sizeof buffer);
  raise(kind);
  return buffer[one];
}

OPAQUE static long many(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                        long j) {
  raise(one);
  return a + b + c + d + e + f + g + h + i + j;
}

static int compare(const void *, const void *) { throw Local{3}; }

OPAQUE static void allows(int kind) throw(int, Base) { raise(kind); }
OPAQUE static void allows_doubles(int kind) throw(double, int) { allows(kind); }

OPAQUE static long survivors() {
  long a = one * 3, b = one * 5, c = one * 7, d = one * 11, e = one * 13;
  double x = one * 0.5, y = one * 0.25;
  for (int i = 0; i < 2 * one; i++) classify(1), realigned(40, true), a += i;
  return a + b + c + d + e + long((x + y) * 4);
}

int main() {
  const int expected[] = {0, 42, 5, 7, 9, -1, -6};
  for (int kind = 0; kind < 7; kind++) CHECK(classify(kind) == expected[kind]);
  CHECK(destroyed == 700);

  CHECK(stage_reached(0) == 2 && stage_reached(1) == 130);
  CHECK(stage_reached(4) == 4 + 16384 + 2.25 && stage_reached(9) == -1);
  CHECK(realigned(33, true) == 132 && survivors() == 43);

  int caught = 0;
  destroyed = 0;
  try { realigned(100, false); } catch (int value) { caught += value; }
  try { large(1); } catch (int value) { caught += value; }
  try { many(one, 2, 3, 4, 5, 6, 7, 8, 9, 10); } catch (int value) { caught += value; }
  CHECK(caught == 126 && destroyed == 1);

  int numbers[] = {2, 1};
  try { qsort(numbers, 2, sizeof(int), compare); } catch (Local local) { caught = local.value; }
  CHECK(caught == 3);

  std::set_unexpected([] { throw -5; });
  try { allows(3); } catch (const Base &base) { caught = base.tag; }
  CHECK(caught == 7);
  try { allows(2); } catch (int value) { caught = value; }
  CHECK(caught == -5);
  caught = 0;
  try { allows_doubles(3); } catch (int value) { caught = value; }
  CHECK(caught == -5);

  std::exception_ptr saved;
  try { raise(2); } catch (...) { saved = std::current_exception(); }
  try { std::rethrow_exception(saved); } catch (double value) { caught = int(value); }
  CHECK(caught == 2);

  std::set_terminate([] { _Exit(0); });
  try { []() noexcept { raise(1); }(); } catch (...) {}
  return __LINE__;
}
