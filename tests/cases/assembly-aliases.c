// A name that module assembly gives to another object's symbol holds in compiled code and data too.
#define CHECK(condition) if (!(condition)) return __LINE__

asm(".set magnitude, abs\n"
    ".weakref optional, defined_nowhere");
int magnitude(int);
void optional(void);

int (*volatile by_pointer)(int) = magnitude;
void (*volatile absent)(void) = optional;

int main(void) {
  CHECK(magnitude(-3) == 3);
  CHECK(by_pointer(-4) == 4);
  CHECK(!absent);
  return 0;
}
