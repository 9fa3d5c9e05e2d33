; flags: -mtriple=riscv64-linux-gnu -mattr=+v
define void @widened(ptr %p) {
  %x = load <vscale x 48 x i8>, ptr %p
  %y = add <vscale x 48 x i8> %x, splat (i8 1)
  store <vscale x 48 x i8> %y, ptr %p
  ret void
}

define void @halved(ptr %p) {
  %x = load <vscale x 16 x i64>, ptr %p
  %y = add <vscale x 16 x i64> %x, splat (i64 1)
  store <vscale x 16 x i64> %y, ptr %p
  ret void
}
