// Calls each function of the matrix on its trials, and prints what is not as expected.
//
// `script` holds, for each of `functions`, the numbers of trials and of buffers; then for each
// buffer of each trial its size, its slack, whether it is an output, its bytes and, for an output,
// the expected bytes. Numbers have 16 bits. A guard page follows each buffer's slack.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { BUFFERS = 40, PAGE = 4096, ROOM = 2 * PAGE, MARGIN = 64, CANARY = 0xa5 };

typedef unsigned char byte;
typedef void function(byte **buffers);

extern function *functions[];
extern const byte script[];

static _Alignas(PAGE) byte arena[BUFFERS][ROOM + PAGE];
static byte *buffers[BUFFERS];
static struct {
  int size, slack;
  const byte *expected;
} shapes[BUFFERS];
static const byte *cursor = script;
static sigjmp_buf recovery;

static int number(void) {
  cursor += 2;
  return cursor[-2] | cursor[-1] << 8;
}

static const byte *bytes(int size) {
  cursor += size;
  return cursor - size;
}

static void fill(int buffer) {
  int size = shapes[buffer].size = number();
  int slack = shapes[buffer].slack = number();
  int is_output = number();
  byte *start = buffers[buffer] = arena[buffer] + ROOM - slack - size;
  memset(start - MARGIN, CANARY, MARGIN + size + slack);
  memcpy(start, bytes(size), size);
  shapes[buffer].expected = is_output ? bytes(size) : NULL;
}

static int is_untouched(const byte *start, int size) {
  byte changed = 0;
  for (int i = 0; i < size; i++) changed |= start[i] ^ CANARY;
  return !changed;
}

static void check(int index, int trial, int buffer) {
  static char text[2 * ROOM + 1];
  const byte *start = buffers[buffer], *expected = shapes[buffer].expected;
  int size = shapes[buffer].size;
  if (!expected) return;
  if (!is_untouched(start - MARGIN, MARGIN) || !is_untouched(start + size, shapes[buffer].slack))
    printf("%d %d stray %d -\n", index, trial, buffer);
  if (memcmp(start, expected, size) == 0) return;
  for (int i = 0; i < 2 * size; i++) text[i] = "0123456789abcdef"[start[i / 2] >> (~i & 1) * 4 & 15];
  text[2 * size] = 0;
  printf("%d %d bytes %d %s\n", index, trial, buffer, text);
}

static void recover(int signal) { siglongjmp(recovery, signal); }

static void run(int index, int trial, int count) {
  int signal = sigsetjmp(recovery, 0);
  if (signal) {
    printf("%d %d signal %d -\n", index, trial, signal);
    return;
  }
  functions[index](buffers);
  for (int buffer = 0; buffer < count; buffer++) check(index, trial, buffer);
}

int main(void) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  struct sigaction action = {.sa_handler = recover, .sa_flags = SA_NODEFER};
  for (int i = 0; i < 5; i++) sigaction(signals[i], &action, NULL);
  for (int buffer = 0; buffer < BUFFERS; buffer++)
    if (mprotect(arena[buffer] + ROOM, PAGE, PROT_NONE)) return 1;

  for (int index = 0; functions[index]; index++) {
    int trials = number(), count = number();
    for (int trial = 0; trial < trials; trial++) {
      for (int buffer = 0; buffer < count; buffer++) fill(buffer);
      run(index, trial, count);
    }
  }
  puts("end");
  return 0;
}
