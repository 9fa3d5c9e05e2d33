; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; `vd` rules out v0, although the mask comes and goes there.
define <vscale x 2 x i1> @f(<vscale x 2 x i1> %mask) {
  %result = call <vscale x 2 x i1> asm "vmnot.m $0, $1", "=^vd,^vd"(<vscale x 2 x i1> %mask)
  ret <vscale x 2 x i1> %result
}
