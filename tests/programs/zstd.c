/* Round trips through zstd with every strategy, streamed, with a dictionary, and damaged. */

#include "sample_data.h"
#include <zdict.h>
#include <zstd.h>

enum { SIZE = 400000, ROOM = 2 * SIZE };
static unsigned char packed[ROOM], unpacked[SIZE];

static size_t checked(size_t result) {
  if (ZSTD_isError(result)) {
    fprintf(stderr, "%s\n", ZSTD_getErrorName(result));
    exit(1);
  }
  return result;
}

static void stream(ZSTD_CCtx *packer, ZSTD_DCtx *unpacker, const unsigned char *data) {
  ZSTD_inBuffer in = {data, 0, 0};
  ZSTD_outBuffer out = {packed, ROOM, 0};
  checked(ZSTD_CCtx_reset(packer, ZSTD_reset_session_and_parameters));
  checked(ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1));
  checked(ZSTD_CCtx_setParameter(packer, ZSTD_c_enableLongDistanceMatching, 1));
  checked(ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, 17));
  while ((in.size += next_random() % 9000) < SIZE)
    checked(ZSTD_compressStream2(packer, &out, &in, in.size % 5 ? ZSTD_e_continue : ZSTD_e_flush));
  in.size = SIZE;
  REQUIRE(ZSTD_compressStream2(packer, &out, &in, ZSTD_e_end) == 0);
  printf("stream: %zu %llx\n", out.pos, digest(packed, out.pos));

  ZSTD_inBuffer source = {packed, 0, 0};
  ZSTD_outBuffer sink = {memset(unpacked, 0, SIZE), SIZE, 0};
  do
    source.size = source.pos + 333 < out.pos ? source.pos + 333 : out.pos;
  while (checked(ZSTD_decompressStream(unpacker, &sink, &source)));
  REQUIRE(sink.pos == SIZE && !memcmp(data, unpacked, SIZE));

  for (size_t at = 0; at < 60; at += 7) {
    packed[at] ^= 0x55;
    printf("damage at %zu: %s\n", at,
           ZSTD_getErrorName(ZSTD_decompress(unpacked, SIZE, packed, out.pos)));
    packed[at] ^= 0x55;
  }
}

static void dictionary(ZSTD_CCtx *packer, ZSTD_DCtx *unpacker, const unsigned char *data) {
  static unsigned char words[4096];
  size_t sizes[100];
  for (int i = 0; i < 100; i++)
    sizes[i] = 300;
  size_t length = checked(ZDICT_trainFromBuffer(words, sizeof words, data, sizes, 100));
  for (int level = 1; level < 20; level += 3) {
    size_t size = checked(ZSTD_compress_usingDict(packer, packed, ROOM, data + 50000, 5000, words,
                                                  length, level));
    checked(ZSTD_decompress_usingDict(unpacker, unpacked, SIZE, packed, size, words, length));
    REQUIRE(!memcmp(data + 50000, unpacked, 5000));
    printf("dictionary level %d: %zu %llx\n", level, size, digest(packed, size));
  }
}

int main(void) {
  static const int levels[] = {-3, 1, 3, 5, 6, 9, 13, 16, 19};
  ZSTD_CCtx *packer = ZSTD_createCCtx();
  ZSTD_DCtx *unpacker = ZSTD_createDCtx();
  for (int kind = 0; kind < KINDS; kind++) {
    unsigned char *data = sample_data(kind, SIZE);
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
      size_t used = levels[i] < 9 ? SIZE : SIZE / 16;
      size_t size = checked(ZSTD_compress(packed, ROOM, data, used, levels[i]));
      REQUIRE(ZSTD_decompress(unpacked, SIZE, packed, size) == used);
      REQUIRE(!memcmp(data, unpacked, used));
      printf("kind %d level %d: %zu %llx\n", kind, levels[i], size, digest(packed, size));
    }
    stream(packer, unpacker, data);
    if (kind == RECORDS)
      dictionary(packer, unpacker, data);
    free(data);
  }
  ZSTD_freeCCtx(packer);
  ZSTD_freeDCtx(unpacker);
  return 0;
}
