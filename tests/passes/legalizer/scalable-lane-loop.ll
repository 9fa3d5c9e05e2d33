; flags: -mtriple=riscv64 -mattr=+v
define <vscale x 2 x float> @remainder(<vscale x 2 x float> %x, <vscale x 2 x float> %y) {
  %result = frem <vscale x 2 x float> %x, %y
  ret <vscale x 2 x float> %result
}
