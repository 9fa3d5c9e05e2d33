// One module with -DMAIN and one without, which share a variable and throw at each other.
#include <cmath>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

struct Announced {
  const char *name;
  ~Announced() { std::printf("%s ends\n", name); }
};
inline Announced shared{(std::puts("shared starts"), "shared")};
extern thread_local Announced local;
void relay(void (*function)());

#ifdef MAIN
int main(int count, char **values) {
  if (count == 1) throw std::runtime_error(std::string(values[0]) + " is alone");
  std::printf("%s %s %s\n", values[0], values[1], values[2]);
  try {
    return std::stoi(values[1]);
  } catch (const std::invalid_argument &error) {
    std::printf("caught %s\n", error.what());
  }
  relay([] { throw 3; });

  // This uses thread-local variables of the C++ library.
  static std::once_flag flag;
  for (int i = 0; i < 2; i++) std::call_once(flag, [] { std::puts("once"); });
  volatile long long dividend = 100;
  std::printf("%f %lld\n", std::sin(std::stod(values[2])), dividend / (count + 4));
  std::thread([] { local.name = "thread"; }).join();
  local.name = "thread";
  return count;
}
#else
thread_local Announced local{"nothing"};

void relay(void (*function)()) {
  try {
    function();
  } catch (int number) {
    std::printf("caught %d from main\n", number);
  }
}
#endif
