#include <cstdio>
#include <stdexcept>

static void descend(int depth) {
  if (depth == 0)
    throw std::runtime_error("deep");
  descend(depth - 1);
}

int main() {
  try {
    descend(5);
  } catch (const std::exception &error) {
    std::printf("caught %s\n", error.what());
  }
}
