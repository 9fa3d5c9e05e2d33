// A ray tracer with virtual calls, whose picture is summed up in standard containers.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

struct Vector {
  double x, y, z;
  Vector operator+(Vector v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vector operator-(Vector v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vector operator*(double k) const { return {x * k, y * k, z * k}; }
  double dot(Vector v) const { return x * v.x + y * v.y + z * v.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray { Vector from, along; };
struct Hit { double distance; Vector normal; };

struct Shape {
  virtual ~Shape() = default;
  virtual std::optional<Hit> meet(const Ray &) const = 0;
};

struct Sphere : Shape {
  Vector centre;
  double radius;
  Sphere(Vector centre, double radius) : centre(centre), radius(radius) {}
  std::optional<Hit> meet(const Ray &ray) const override {
    const Vector to = centre - ray.from;
    const double middle = to.dot(ray.along), square = middle * middle - to.dot(to) + radius * radius;
    if (square < 0 || middle - std::sqrt(square) < 1e-6) return {};
    const double distance = middle - std::sqrt(square);
    return Hit{distance, (ray.along * distance - to).unit()};
  }
};

struct Floor : Shape {
  std::optional<Hit> meet(const Ray &ray) const override {
    if (ray.along.y > -1e-6 || ray.from.y < 1e-6) return {};
    return Hit{-ray.from.y / ray.along.y, {0, 1, 0}};
  }
};

using Scene = std::vector<std::unique_ptr<Shape>>;

static std::optional<Hit> nearest(const Scene &scene, const Ray &ray) {
  std::optional<Hit> best;
  for (const auto &shape : scene)
    if (auto hit = shape->meet(ray); hit && (!best || hit->distance < best->distance)) best = hit;
  return best;
}

static double shade(const Scene &scene, const Ray &ray, int depth) {
  const auto hit = nearest(scene, ray);
  if (!hit) return 0.2 * std::abs(ray.along.y);
  const Vector at = ray.from + ray.along * hit->distance, sun = Vector{1, 2, -1}.unit();
  const double light = nearest(scene, {at, sun}) ? 0 : std::max(0.0, hit->normal.dot(sun));
  const Ray mirrored{at, ray.along - hit->normal * (2 * ray.along.dot(hit->normal))};
  return 0.6 * light + (depth ? 0.4 * shade(scene, mirrored, depth - 1) : 0);
}

int main() {
  Scene scene;
  scene.push_back(std::make_unique<Floor>());
  for (int i = 0; i < 20; i++)
    scene.push_back(std::make_unique<Sphere>(Vector{i % 5 * 2.1 - 4, 0.9, 6 + i / 5 * 2.3}, 0.5 + i % 3 * 0.2));
  std::vector<int> picture;
  for (int y = 0; y < 500; y++)
    for (int x = 0; x < 500; x++)
      picture.push_back(9999 * shade(scene, {{0, 2, 0}, Vector{x / 500. - 0.5, 0.3 - y / 500., 1}.unit()}, 3));
  std::map<int, int> ordered;
  std::unordered_map<std::string, int> named;
  for (int value : picture) ordered[value / 10]++, named[std::to_string(value / 100)]++;
  std::sort(picture.begin(), picture.end());
  std::printf("%zu %zu %d\n", ordered.size() / 50, named.size() / 10, picture[picture.size() / 2] / 100);
}
