; targets: sve rvv
; Accesses at an odd address touch only the lanes that are on and below the length.

@source = global [4100 x i8] zeroinitializer, align 16
@target = global [4100 x i8] zeroinitializer, align 16

define void @masked(ptr %to, ptr %from, <vscale x 4 x i1> %mask, i32 %length) noinline {
  %lanes = call <vscale x 4 x i32> @llvm.masked.load.nxv4i32.p0(ptr align 1 %from, <vscale x 4 x i1> %mask, <vscale x 4 x i32> splat (i32 9))
  %all_but_second = insertelement <vscale x 4 x i1> splat (i1 true), i1 false, i64 1
  call void @llvm.vp.store.nxv4i32.p0(<vscale x 4 x i32> %lanes, ptr align 1 %to, <vscale x 4 x i1> %all_but_second, i32 %length)
  ret void
}

define void @fixed(ptr %to, ptr %from, <4 x i1> %mask) noinline {
  %lanes = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 1 %from, <4 x i1> %mask, <4 x float> poison)
  call void @llvm.masked.store.v4f32.p0(<4 x float> %lanes, ptr align 1 %to, <4 x i1> %mask)
  ret void
}

define i1 @differs(ptr %p, <4 x i32> %wanted) noinline {
  %lanes = load <4 x i32>, ptr %p, align 1
  %unequal = icmp ne <4 x i32> %lanes, %wanted
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %unequal)
  ret i1 %any
}

define i32 @main() {
  %from = getelementptr i8, ptr @source, i64 1
  %to = getelementptr i8, ptr @target, i64 3
  store <4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>, ptr %from, align 1
  %first = insertelement <vscale x 4 x i1> zeroinitializer, i1 true, i64 0
  call void @masked(ptr %to, ptr %from, <vscale x 4 x i1> %first, i32 3)
  %scalable = call i1 @differs(ptr %to, <4 x i32> <i32 -1, i32 0, i32 9, i32 0>)
  call void @fixed(ptr %to, ptr %from, <4 x i1> <i1 false, i1 true, i1 false, i1 true>)
  %fixed = call i1 @differs(ptr %to, <4 x i32> <i32 -1, i32 -2, i32 9, i32 -4>)
  %second = select i1 %fixed, i32 2, i32 0
  %status = select i1 %scalable, i32 1, i32 %second
  ret i32 %status
}
