/* Deterministic input for the compressors, in kinds that reach different match finders. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                              \
  do {                                                                  \
    if (!(condition)) {                                                 \
      fprintf(stderr, "line %d: %s is false\n", __LINE__, #condition);  \
      exit(1);                                                          \
    }                                                                   \
  } while (0)

enum { TEXT, RECORDS, RUNS, NOISE, KINDS };

static uint64_t random_state = 0x2545f4914f6cdd1d;

static uint32_t next_random(void) {
  random_state ^= random_state << 13;
  random_state ^= random_state >> 7;
  random_state ^= random_state << 17;
  return random_state >> 32;
}

static unsigned char *sample_data(int kind, size_t size) {
  static const char *const words[] = {
      "lane ", "vector ", "the ", "of ", "register ", "spills ", "a ", "frame.\n",
      "block ", "and ", "selects ", "widens, ", "mask ", "into ", "every ", "loop; "};
  unsigned char *data = malloc(size + 256);
  REQUIRE(data);
  for (size_t at = 0; at < size;) {
    uint32_t r = next_random();
    char *end = (char *)data + at;
    switch (kind) {
    case TEXT:
      at += sprintf(end, "%s", words[r & (r >> 4 | r >> 8) & 15]);
      break;
    case RECORDS:
      at += sprintf(end, "{\"id\":%zu,\"x\":%u,\"tag\":\"%s\"}", at, r % 977, words[r >> 28]);
      break;
    case RUNS:
      memset(end, r >> 29, r % 97 + 1);
      at += r % 97 + 1;
      break;
    default:
      data[at++] = r;
    }
  }
  return data;
}

static unsigned long long digest(const unsigned char *data, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ data[i]) * 0x100000001b3;
  return hash;
}
