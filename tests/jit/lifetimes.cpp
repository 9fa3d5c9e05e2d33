// Notes a capital letter when something starts, and a small one when it ends.
extern "C" void note(int letter);
extern "C" int atexit(void (*)());

template <char Letter> struct Noted {
  Noted() { note(Letter); }
  ~Noted() { note(Letter + ('a' - 'A')); }
  int uses = 0;
};

__attribute__((constructor(102))) static void second() { note('B'); }
__attribute__((constructor(101))) static void first() { note('A'); }
__attribute__((destructor(101))) static void last() { note('a'); }
__attribute__((destructor(102))) static void before_last() { note('b'); }

static Noted<'S'> global;
static thread_local Noted<'T'> local;

extern "C" int use() {
  atexit([] { note('x'); });
  return ++local.uses;
}
