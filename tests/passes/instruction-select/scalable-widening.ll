; flags: -O2 -mtriple=riscv64 -mattr=+v
define <vscale x 4 x i32> @multiply_add(<vscale x 4 x i32> %sum, <vscale x 4 x i16> %a, <vscale x 4 x i8> %b) {
  %x = sext <vscale x 4 x i16> %a to <vscale x 4 x i32>
  %y = zext <vscale x 4 x i8> %b to <vscale x 4 x i32>
  %product = mul <vscale x 4 x i32> %x, %y
  %result = add <vscale x 4 x i32> %sum, %product
  ret <vscale x 4 x i32> %result
}

define <vscale x 2 x double> @wide_and_narrow(<vscale x 2 x double> %wide, <vscale x 2 x float> %narrow) {
  %x = fpext <vscale x 2 x float> %narrow to <vscale x 2 x double>
  %result = fsub <vscale x 2 x double> %wide, %x
  ret <vscale x 2 x double> %result
}

define <vscale x 8 x i8> @scale(<vscale x 8 x i8> %a) {
  %x = zext <vscale x 8 x i8> %a to <vscale x 8 x i16>
  %product = mul <vscale x 8 x i16> %x, splat (i16 77)
  %shifted = lshr <vscale x 8 x i16> %product, splat (i16 7)
  %result = trunc <vscale x 8 x i16> %shifted to <vscale x 8 x i8>
  ret <vscale x 8 x i8> %result
}
