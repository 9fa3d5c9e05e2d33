; flags: -mtriple=riscv64-linux-gnu -mattr=+zve32x,+zvl64b
define <vscale x 1 x i64> @f(<vscale x 1 x i64> %x, <vscale x 1 x i64> %y) {
  %sum = add <vscale x 1 x i64> %x, %y
  ret <vscale x 1 x i64> %sum
}
