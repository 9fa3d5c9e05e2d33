// A little of everything that changed in bitcode between releases: pointers, exceptions,
// atomics, variable arguments and vectorised loops.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Square : Shape {
  double side;
  explicit Square(double side) : side(side) {
    if (side < 0) throw std::domain_error("a side of " + std::to_string(int(side)));
  }
  double area() const override { return side * side; }
};

static std::atomic<long> made;

int main(int count, char **) {
  std::vector<short> numbers(1000 * count);
  std::iota(numbers.begin(), numbers.end(), -3);
  for (short &number : numbers) number = std::min(number * 37 % 101, 90);
  std::map<std::string, std::unique_ptr<Shape>> shapes;
  for (int i = 0; i < 8; i++) {
    try {
      auto square = std::make_unique<Square>(numbers[i]);
      shapes["square " + std::to_string(made++)] = std::move(square);
    } catch (const std::exception &error) {
      std::puts(error.what());
    }
  }
  for (auto &[name, shape] : shapes) std::printf("%s: %g\n", name.c_str(), shape->area());
  std::sort(numbers.begin(), numbers.end());
  std::printf("%d %d\n", std::accumulate(numbers.begin(), numbers.end(), 0), numbers[500]);
}
