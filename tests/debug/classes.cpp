// What C++ adds: namespaces, classes, templates, references, lambdas and exceptions.
#define KEPT __attribute__((noinline))

volatile int sink, four = 4;

namespace geometry {
inline namespace v2 {
enum class Kind : unsigned char { Square = 1, Circle = 200 };
}

struct Shape {
  static constexpr int corners = -4;
  static constexpr double ratio = 0.5;
  static int made;
  Kind kind = Kind::Circle;
  virtual int area() const { return 0; }
  virtual ~Shape() {}
};
int Shape::made = 6;

struct Named : virtual Shape {
  const char *name = "box";
};

class Square : public Named {
  int side;

public:
  explicit Square(int side) : side(side) { made++; }
  KEPT int area() const override {
    sink = side; // @area
    return side * side;
  }
  KEPT int scaled(int by) { return sink = side * by; }
  KEPT double scaled(double by) { return sink = side * by; }
};
} // namespace geometry

namespace {
volatile int secret = 31;
}
namespace shapes = geometry;
using geometry::Square;

template <typename T, int N> struct Ring {
  T items[N];
  KEPT T at(int index) const {
    sink = index; // @at
    return items[index % N];
  }
};

template <typename... Rest> KEPT int count(Rest... rest) {
  return sink = (0 + ... + rest);
}

struct Owner {
  int held;
  Owner(int held) : held(held) {}
  Owner(const Owner &other) : held(other.held + 1) {}
  ~Owner() { sink = held; }
};

KEPT int references(int &left, int &&right, Owner owner) {
  sink = left; // @references
  return left + right + owner.held;
}

KEPT void fail(int code) {
  if (code)
    throw code; // @throw
}

KEPT int guarded(int code) {
  int before = code * four;
  sink = before;
  try {
    fail(code);
  } catch (int caught) {
    sink = caught; // @caught
    return before + caught;
  }
  return 0;
}

enum class Opaque : short;
Opaque opaque = Opaque(3);

template <volatile int *Where> KEPT int fetch() {
  return sink = *Where; // @fetch
}

int (Square::*method)() const = &Square::area;
int Owner::*field = &Owner::held;

int main() {
  Square square(four);
  geometry::Shape *volatile shape = &square;
  sink = shape->area() + secret; // @main
  sink = square.scaled(four) + square.scaled(four / 8.0);
  Ring<short, 3> ring = {{10, 20, short(four)}};
  sink = ring.at(four);
  sink = count(four, char(four), 2L);
  int number = four;
  Owner owner(four);
  sink = references(number, four + 1, owner);
  auto add = [number](int more) KEPT {
    sink = more; // @lambda
    return number + more;
  };
  sink = add(four * 2);
  sink = guarded(four);
  sink = fetch<&four>();
}
