; flags: -mtriple=riscv64-linux-gnu -mattr=+v
declare <vscale x 8 x i64> @g(<vscale x 8 x i1>, <vscale x 8 x i64>, <vscale x 8 x i64>, <vscale x 8 x i64>)

define <vscale x 8 x i64> @f(<vscale x 8 x i1> %m, <vscale x 8 x i64> %x, <vscale x 8 x i64> %y, <vscale x 8 x i64> %z) {
  %r = call <vscale x 8 x i64> @g(<vscale x 8 x i1> %m, <vscale x 8 x i64> %z, <vscale x 8 x i64> %y, <vscale x 8 x i64> %x)
  ret <vscale x 8 x i64> %r
}
