; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; A processor may trap on an element that is not aligned, so only @aligned moves words.
define <4 x i32> @aligned(ptr %p, <4 x i1> %mask) {
  %lanes = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  ret <4 x i32> %lanes
}

define <4 x i32> @masked(ptr %p, <4 x i1> %mask) {
  %lanes = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 2 %p, <4 x i1> %mask, <4 x i32> poison)
  ret <4 x i32> %lanes
}

define void @limited(ptr %p, <vscale x 2 x i32> %lanes, i32 %length) {
  call void @llvm.vp.store.nxv2i32.p0(<vscale x 2 x i32> %lanes, ptr align 1 %p, <vscale x 2 x i1> splat (i1 true), i32 %length)
  ret void
}
