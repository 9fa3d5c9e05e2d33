// The function that docs/explain.md follows through the pipeline.

typedef unsigned char rgb __attribute__((ext_vector_type(3)));
typedef int wide __attribute__((ext_vector_type(3)));

void brighten(rgb *pixels, long count, wide gain, wide scale) {
  for (long i = 0; i < count; i++) {
    wide colour = __builtin_convertvector(pixels[i], wide);
    colour = colour * gain / scale;
    pixels[i] = __builtin_convertvector(colour, rgb);
  }
}
