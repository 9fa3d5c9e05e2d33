; flags: -O2 -mtriple=aarch64 -mattr=+sve
define <vscale x 4 x float> @f(<vscale x 4 x float> %x, <vscale x 4 x float> %y) uwtable {
  %fixed = alloca i64
  store volatile i64 0, ptr %fixed
  call void asm sideeffect "", "~{z8},~{z23},~{p4}"()
  %quotient = fdiv <vscale x 4 x float> %x, %y
  %z = fadd <vscale x 4 x float> %quotient, %x
  ret <vscale x 4 x float> %z
}
