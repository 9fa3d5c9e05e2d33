; targets: x86_64 aarch64 riscv64 armv7
; Lanes that were poison keep their frozen values when the vector is spilled.

@source = global <8 x float> <float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 6.0, float 7.0, float 8.0>
@before = global <8 x i32> zeroinitializer
@after = global <8 x i32> zeroinitializer

define void @nothing() noinline {
  call void asm sideeffect "", ""()
  ret void
}

define i1 @differ() noinline {
  %before = load volatile <8 x i32>, ptr @before
  %after = load volatile <8 x i32>, ptr @after
  %lanes = icmp ne <8 x i32> %before, %after
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %lanes)
  ret i1 %any
}

define void @from_scalar(float %x) noinline {
  %vector = insertelement <4 x float> poison, float %x, i32 0
  %frozen = freeze <4 x float> %vector
  store volatile <4 x float> %frozen, ptr @before
  call void @nothing()
  store volatile <4 x float> %frozen, ptr @after
  ret void
}

define void @from_half(<4 x float> %x) noinline {
  %vector = shufflevector <4 x float> %x, <4 x float> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>
  %frozen = freeze <8 x float> %vector
  store volatile <8 x float> %frozen, ptr @before
  call void @nothing()
  store volatile <8 x float> %frozen, ptr @after
  ret void
}

define i32 @main() {
  %four = load volatile <4 x float>, ptr @source
  %first = extractelement <4 x float> %four, i32 0
  call void @from_scalar(float %first)
  %scalar = call i1 @differ()
  %eight = load volatile <8 x float>, ptr @source
  %low = shufflevector <8 x float> %eight, <8 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @from_half(<4 x float> %low)
  %half = call i1 @differ()
  %second = select i1 %half, i32 2, i32 0
  %result = select i1 %scalar, i32 1, i32 %second
  ret i32 %result
}
