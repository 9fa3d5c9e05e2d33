; targets: sve rvv
; The lanes beyond a fixed vector keep their frozen values when the scalable one is spilled.

@source = global i32 0
@before = global [256 x i32] zeroinitializer
@after = global [256 x i32] zeroinitializer

define void @nothing() noinline {
  call void asm sideeffect "", ""()
  ret void
}

define i1 @differ() noinline {
  %before = load volatile <vscale x 4 x i32>, ptr @before, align 4
  %after = load volatile <vscale x 4 x i32>, ptr @after, align 4
  %lanes = icmp ne <vscale x 4 x i32> %before, %after
  %any = call i1 @llvm.vector.reduce.or.nxv4i1(<vscale x 4 x i1> %lanes)
  ret i1 %any
}

; The extraction leaves the other lanes in the register, where a load would clear them.
define void @whole(i32 %x) noinline {
  %first = insertelement <vscale x 4 x i32> poison, i32 %x, i64 0
  %filled = shufflevector <vscale x 4 x i32> %first, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %fixed = call <4 x i32> @llvm.vector.extract.v4i32.nxv4i32(<vscale x 4 x i32> %filled, i64 0)
  br label %again
again:
  %value = phi <4 x i32> [ %fixed, %0 ], [ %value, %again ]
  %count = load volatile i32, ptr @source
  %more = icmp ne i32 %count, 0
  br i1 %more, label %again, label %done
done:
  %vector = call <vscale x 4 x i32> @llvm.vector.insert.nxv4i32.v4i32(<vscale x 4 x i32> poison, <4 x i32> %value, i64 0)
  %frozen = freeze <vscale x 4 x i32> %vector
  store volatile <vscale x 4 x i32> %frozen, ptr @before, align 4
  call void @nothing()
  store volatile <vscale x 4 x i32> %frozen, ptr @after, align 4
  ret void
}

define i32 @main() {
  call void @whole(i32 7)
  %wrong = call i1 @differ()
  %result = zext i1 %wrong to i32
  ret i32 %result
}
