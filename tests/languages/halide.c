// Holds the pipeline of `blur.cpp` against plain loops.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 75, HEIGHT = 41 };

// Halide's description of an image.
struct dimension { int32_t min, extent, stride, flags; };
struct buffer {
  uint64_t device;
  void *interface;
  uint8_t *host;
  uint64_t flags;
  uint8_t code, bits;
  uint16_t lanes;
  int32_t count;
  struct dimension *dimensions;
  void *padding;
};

int blur(struct buffer *input, struct buffer *output);

static uint8_t in[HEIGHT][WIDTH], out[HEIGHT][WIDTH];

static int clamp(int value, int end) { return value < 0 ? 0 : value >= end ? end - 1 : value; }
static int at(int x, int y) { return in[clamp(y, HEIGHT)][clamp(x, WIDTH)]; }
static int row(int x, int y) { return at(x - 1, y) + 2 * at(x, y) + at(x + 1, y); }

int main(void) {
  for (int i = 0; i < WIDTH * HEIGHT; i++) in[i / WIDTH][i % WIDTH] = rand() >> 4;
  struct dimension shape[] = {{0, WIDTH, 1, 0}, {0, HEIGHT, WIDTH, 0}};
  struct buffer input = {0, 0, in[0], 0, 1, 8, 1, 2, shape, 0}, output = input;
  output.host = out[0];
  if (blur(&input, &output)) return 1;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      int mean = (row(x, y - 1) + row(x, y) + row(x, y + 1)) / 12;
      if (out[y][x] != clamp(mean + abs(at(x, y) - mean), 256)) return 2;
    }
  }
  return puts("right") < 0;
}
