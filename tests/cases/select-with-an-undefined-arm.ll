; targets: x86_64 aarch64 riscv64 armv7
; An undefined arm is not the zero of the comparison, so such a selection is no minimum.

define float @scalar(float %x, float %unused) noinline {
  %less = fcmp olt float %x, 0.0
  %result = select i1 %less, float %x, float undef
  ret float %result
}

define <4 x float> @vector(<4 x float> %x, <4 x float> %unused) noinline {
  %greater = fcmp ogt <4 x float> %x, zeroinitializer
  %result = select <4 x i1> %greater, <4 x float> %x, <4 x float> poison
  ret <4 x float> %result
}

define i32 @main() {
  %scalar = call float @scalar(float -1.0, float -2.0)
  %vector = call <4 x float> @vector(<4 x float> splat (float 1.0), <4 x float> splat (float 2.0))
  %lane = extractelement <4 x float> %vector, i32 2
  %scalar.wrong = fcmp une float %scalar, -1.0
  %lane.wrong = fcmp une float %lane, 1.0
  %second = select i1 %lane.wrong, i32 2, i32 0
  %result = select i1 %scalar.wrong, i32 1, i32 %second
  ret i32 %result
}
