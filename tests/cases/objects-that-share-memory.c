// Objects of scopes that follow each other may share memory; those that are live together may not.

#include <string.h>

__attribute__((noinline)) static void fill(char *object, int size, int byte) {
  memset(object, byte, size);
}

__attribute__((noinline)) static int holds(const char *object, int size, int byte) {
  for (int i = 0; i < size; i++)
    if (object[i] != byte) return 0;
  return 1;
}

int main(void) {
  char outer[200];
  fill(outer, sizeof outer, 1);
  for (volatile int round = 0; round < 4; round++) {
    char kept[40];
    fill(kept, sizeof kept, 2);
    if (round % 2) {
      _Alignas(64) char aligned[24];
      char *volatile address = aligned;
      fill(aligned, sizeof aligned, 3);
      if ((unsigned long)address % 64 || !holds(aligned, sizeof aligned, 3)) return 1;
    } else {
      char first[300], second[100];
      fill(first, sizeof first, 4);
      fill(second, sizeof second, 5);
      if (!holds(first, sizeof first, 4)) return 2;
    }
    if (!holds(kept, sizeof kept, 2)) return 3;
  }
  char late[500];
  fill(late, sizeof late, 6);
  return holds(outer, sizeof outer, 1) ? 0 : 4;
}
