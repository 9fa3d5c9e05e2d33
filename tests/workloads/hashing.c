/* SHA-256, SipHash, CRC-32 and Adler-32 over one buffer, and a table with open addressing. */

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 1 << 18, SLOTS = 1 << 16 };

static unsigned char data[SIZE];
static uint32_t rounds[64], remainders[256];
static struct { uint64_t key; uint32_t count; } table[SLOTS];

static uint32_t right(uint32_t x, int n) { return x >> n | x << (32 - n); }
static uint64_t left(uint64_t x, int n) { return x << n | x >> (64 - n); }

static void sha256(uint32_t state[8], const unsigned char *p) {
  uint32_t w[64], a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 16; i++, p += 4) w[i] = (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + w[i - 7] + (right(x, 7) ^ right(x, 18) ^ x >> 3) + (right(y, 17) ^ right(y, 19) ^ y >> 10);
  }
  for (int i = 0; i < 64; i++) {
    uint32_t t = h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + w[i];
    uint32_t u = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void sip_round(uint64_t v[4]) {
  v[0] += v[1], v[1] = left(v[1], 13) ^ v[0], v[0] = left(v[0], 32);
  v[2] += v[3], v[3] = left(v[3], 16) ^ v[2];
  v[0] += v[3], v[3] = left(v[3], 21) ^ v[0];
  v[2] += v[1], v[1] = left(v[1], 17) ^ v[2], v[2] = left(v[2], 32);
}

static uint64_t siphash(const unsigned char *p, size_t size, uint64_t key) {
  uint64_t v[4] = {key, ~key, key * 3, key * 5}, word;
  for (; size; size -= size < 8 ? size : 8, p += 8) {
    word = 0;
    if (size >= 8) memcpy(&word, p, 8);
    else for (size_t i = 0; i < size; i++) word |= (uint64_t)p[i] << 8 * i;
    v[3] ^= word, sip_round(v), sip_round(v), v[0] ^= word;
  }
  for (int i = 0; i < 4; i++) sip_round(v);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static uint32_t crc32(uint32_t crc, const unsigned char *p, size_t size) {
  while (size--) crc = remainders[(crc ^ *p++) & 255] ^ crc >> 8;
  return crc;
}

static uint32_t adler32(uint32_t sum, const unsigned char *p, size_t size) {
  uint32_t a = sum & 0xffff, b = sum >> 16;
  for (size_t i = 0; i < size; i++) a = (a + p[i]) % 65521, b = (b + a) % 65521;
  return b << 16 | a;
}

static uint32_t count(uint64_t key) {
  size_t at = key * 0x9e3779b97f4a7c15 >> 48;
  while (table[at].count && table[at].key != key) at = (at + 1) % SLOTS;
  table[at].key = key;
  return ++table[at].count;
}

int main(void) {
  uint32_t state[8] = {1}, crc = -1, adler = 1, seen = 0;
  for (int i = 0; i < 64; i++) rounds[i] = (uint64_t)(sqrt(i + 2.5) * 4294967296.0);
  for (uint32_t i = 0, r; i < 256; remainders[i++] = r)
    for (int bit = (r = i, 0); bit < 8; bit++) r = r >> 1 ^ (r & 1 ? 0xedb88320 : 0);
  for (uint32_t i = 0, r = 7; i < SIZE; i++) data[i] = (r = r * 1664525 + 1013904223) >> 24;
  for (int pass = 0; pass < 40; pass++) {
    for (size_t at = 0; at < SIZE; at += 64) sha256(state, data + at);
    for (size_t at = 0; at < SIZE - 64; at += 7) seen += count(siphash(data + at, at % 41 + 3, 9));
    crc = crc32(crc, data, SIZE);
    adler = adler32(adler, data, SIZE / 2);
  }
  printf("%x %x %x %u\n", state[0], crc, adler, seen);
}
