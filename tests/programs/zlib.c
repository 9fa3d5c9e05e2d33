/* Round trips through zlib at every level and strategy, streamed, and with damaged input. */

#include "sample_data.h"
#include <zlib.h>

enum { SIZE = 500000, ROOM = 2 * SIZE };
static unsigned char packed[ROOM], unpacked[SIZE];

/* Small uneven buffers make both state machines stop and resume everywhere. */
static void stream(const unsigned char *data, int strategy, int window_bits) {
  z_stream out = {0}, in = {0};
  int status;
  REQUIRE(deflateInit2(&out, 5, Z_DEFLATED, window_bits, 7, strategy) == Z_OK);
  out.next_in = (unsigned char *)data;
  out.avail_in = SIZE;
  out.next_out = packed;
  do {
    out.avail_out = next_random() % 900 + 1;
    status = deflate(&out, Z_FINISH);
  } while (status == Z_OK);
  REQUIRE(status == Z_STREAM_END);

  REQUIRE(inflateInit2(&in, window_bits) == Z_OK);
  memset(unpacked, 0, SIZE);
  in.next_in = packed;
  in.next_out = unpacked;
  in.avail_out = SIZE;
  do {
    in.avail_in = next_random() % 40 + 1;
    status = inflate(&in, Z_NO_FLUSH);
  } while (status == Z_OK);
  REQUIRE(status == Z_STREAM_END && !memcmp(data, unpacked, SIZE));
  printf("strategy %d window %d: %lu %llx\n", strategy, window_bits, out.total_out,
         digest(packed, out.total_out));
  deflateEnd(&out);
  inflateEnd(&in);
}

int main(void) {
  static const int windows[] = {15, -12, 31};
  for (int kind = 0; kind < KINDS; kind++) {
    unsigned char *data = sample_data(kind, SIZE);
    uLong crc = crc32(0, data, SIZE);
    printf("kind %d: crc %lx adler %lx\n", kind, crc, adler32(1, data, SIZE));
    REQUIRE(crc == crc32_combine(crc32(0, data, 77), crc32(0, data + 77, SIZE - 77), SIZE - 77));
    for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++)
      stream(data, strategy, windows[(kind + strategy) % 3]);

    uLongf size, restored;
    for (int level = 0; level <= 9; level++) {
      uLong used = level < 7 ? SIZE : SIZE / 8;
      size = ROOM, restored = SIZE;
      REQUIRE(compress2(packed, &size, data, used, level) == Z_OK);
      REQUIRE(uncompress(unpacked, &restored, packed, size) == Z_OK);
      REQUIRE(restored == used && !memcmp(data, unpacked, used));
      printf("level %d: %lu %llx\n", level, size, digest(packed, size));
    }
    for (size_t at = 0; at < 60; at += 7) {
      packed[at] ^= 0x55;
      restored = SIZE;
      printf("damage at %zu: %d\n", at, uncompress(unpacked, &restored, packed, size));
      packed[at] ^= 0x55;
    }
    free(data);
  }
  return 0;
}
