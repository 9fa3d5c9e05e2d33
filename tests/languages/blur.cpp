// Writes a tiled, vectorised and parallel blur for a target. `halide.c` checks it.
#include <Halide.h>

int main(int, char **arguments) {
  using namespace Halide;
  ImageParam input(UInt(8), 2, "input");
  Var x, y, xi, yi;
  Func wide, rows, blurred;
  wide(x, y) = cast<uint16_t>(BoundaryConditions::repeat_edge(input)(x, y));
  rows(x, y) = wide(x - 1, y) + 2 * wide(x, y) + wide(x + 1, y);
  Expr mean = (rows(x, y - 1) + rows(x, y) + rows(x, y + 1)) / 12;
  blurred(x, y) = saturating_cast<uint8_t>(mean + absd(wide(x, y), mean));
  blurred.tile(x, y, xi, yi, 32, 8).vectorize(xi, 16).parallel(y);
  rows.compute_at(blurred, x).vectorize(x, 8);
  blurred.compile_to_bitcode(arguments[2], {input}, "blur", Target(arguments[1]));
}
