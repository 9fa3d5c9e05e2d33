; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; The callee may change every vector register, and this function promises to keep some.
declare void @g()

define riscv_vector_cc <vscale x 1 x i64> @f(<vscale x 1 x i64> %x) uwtable {
  call void @g()
  ret <vscale x 1 x i64> %x
}
