; flags: -O2 -mtriple=aarch64 -mattr=+sve
define <vscale x 2 x i64> @nxv2i64(<vscale x 2 x i64> %x, <vscale x 2 x i64> %y) {
  %z = add <vscale x 2 x i64> %x, %y
  ret <vscale x 2 x i64> %z
}

define <vscale x 4 x i32> @nxv4i32(<vscale x 4 x i32> %x, <vscale x 4 x i32> %y) {
  %z = add <vscale x 4 x i32> %x, %y
  ret <vscale x 4 x i32> %z
}

define <vscale x 2 x i8> @nxv2i8(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %z = add <vscale x 2 x i8> %x, %y
  ret <vscale x 2 x i8> %z
}

define <vscale x 8 x i32> @nxv8i32(<vscale x 8 x i32> %x, <vscale x 8 x i32> %y) {
  %z = add <vscale x 8 x i32> %x, %y
  ret <vscale x 8 x i32> %z
}

define <vscale x 3 x i32> @nxv3i32(<vscale x 3 x i32> %x, <vscale x 3 x i32> %y) {
  %z = add <vscale x 3 x i32> %x, %y
  ret <vscale x 3 x i32> %z
}

define <2 x i64> @v2i64(<2 x i64> %x, <2 x i64> %y) {
  %z = add <2 x i64> %x, %y
  ret <2 x i64> %z
}
