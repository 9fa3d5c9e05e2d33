; targets: sve rvv
; A pivot just beyond the last lane merges all lanes, although `vsetvli` may grant fewer for it.

define i32 @merged(i32 %pivot) noinline {
  %lanes = call <vscale x 4 x i32> @llvm.vp.merge.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> splat (i32 1), <vscale x 4 x i32> zeroinitializer, i32 %pivot)
  %sum = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %lanes)
  ret i32 %sum
}

define i32 @main() {
  %vscale = call i32 @llvm.vscale.i32()
  %count = mul i32 %vscale, 4
  %pivot = add i32 %count, 1
  %sum = call i32 @merged(i32 %pivot)
  %wrong = icmp ne i32 %sum, %count
  %status = zext i1 %wrong to i32
  ret i32 %status
}
