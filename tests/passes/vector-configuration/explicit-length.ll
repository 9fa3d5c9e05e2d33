; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; The vsetvli that computes the length serves the accesses and the arithmetic.
define void @f(ptr %p, i64 %n) {
  %length = call i32 @llvm.experimental.get.vector.length.i64(i64 %n, i32 4, i1 true)
  %x = call <vscale x 4 x i32> @llvm.vp.load.nxv4i32.p0(ptr %p, <vscale x 4 x i1> splat (i1 true), i32 %length)
  %y = mul <vscale x 4 x i32> %x, %x
  call void @llvm.vp.store.nxv4i32.p0(<vscale x 4 x i32> %y, ptr %p, <vscale x 4 x i1> splat (i1 true), i32 %length)
  ret void
}

declare i32 @llvm.experimental.get.vector.length.i64(i64, i32, i1)
declare <vscale x 4 x i32> @llvm.vp.load.nxv4i32.p0(ptr, <vscale x 4 x i1>, i32)
declare void @llvm.vp.store.nxv4i32.p0(<vscale x 4 x i32>, ptr, <vscale x 4 x i1>, i32)
