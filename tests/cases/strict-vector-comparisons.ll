; targets: x86_64 aarch64 riscv64 armv7
; A strict comparison of vectors raises "invalid" for a quiet NaN if it is of the signalling kind,
; and only then, whatever its predicate.

@left = global <4 x float> <float 1.0, float 2.0, float 3.0, float 0x7FF8000000000000>
@right = global <4 x float> splat (float 2.0)

declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

; Whether these lanes hold, with or without an exception. It clears the exceptions.
define internal i1 @is(<4 x i1> %holds, i4 %lanes, i1 %raises) noinline strictfp {
  %exceptions = call i32 @fetestexcept(i32 31) strictfp
  call i32 @feclearexcept(i32 31) strictfp
  %raised = icmp ne i32 %exceptions, 0
  %found = bitcast <4 x i1> %holds to i4
  %has_lanes = icmp eq i4 %found, %lanes
  %has_exceptions = icmp eq i1 %raised, %raises
  %both = and i1 %has_lanes, %has_exceptions
  ret i1 %both
}

define i32 @main() strictfp {
  %x = load volatile <4 x float>, ptr @left
  %y = load volatile <4 x float>, ptr @right
  call i32 @feclearexcept(i32 31) strictfp

  %holds1 = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %right1 = call i1 @is(<4 x i1> %holds1, i4 1, i1 false) strictfp
  %status1 = select i1 %right1, i32 0, i32 1

  %holds2 = call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %right2 = call i1 @is(<4 x i1> %holds2, i4 1, i1 true) strictfp
  %status2 = select i1 %right2, i32 %status1, i32 2

  %holds3 = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %y, metadata !"uge", metadata !"fpexcept.strict") strictfp
  %right3 = call i1 @is(<4 x i1> %holds3, i4 -2, i1 false) strictfp
  %status3 = select i1 %right3, i32 %status2, i32 3

  %holds4 = call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %y, metadata !"uge", metadata !"fpexcept.strict") strictfp
  %right4 = call i1 @is(<4 x i1> %holds4, i4 -2, i1 true) strictfp
  %status4 = select i1 %right4, i32 %status3, i32 4

  %holds5 = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %y, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  %right5 = call i1 @is(<4 x i1> %holds5, i4 2, i1 false) strictfp
  %status5 = select i1 %right5, i32 %status4, i32 5

  %holds6 = call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %y, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  %right6 = call i1 @is(<4 x i1> %holds6, i4 2, i1 true) strictfp
  %status6 = select i1 %right6, i32 %status5, i32 6

  %holds7 = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %y, metadata !"one", metadata !"fpexcept.strict") strictfp
  %right7 = call i1 @is(<4 x i1> %holds7, i4 5, i1 false) strictfp
  %status7 = select i1 %right7, i32 %status6, i32 7

  %holds8 = call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %y, metadata !"one", metadata !"fpexcept.strict") strictfp
  %right8 = call i1 @is(<4 x i1> %holds8, i4 5, i1 true) strictfp
  %status8 = select i1 %right8, i32 %status7, i32 8

  %holds9 = call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %y, metadata !"uno", metadata !"fpexcept.strict") strictfp
  %right9 = call i1 @is(<4 x i1> %holds9, i4 -8, i1 false) strictfp
  %status9 = select i1 %right9, i32 %status8, i32 9

  %holds10 = call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %y, metadata !"uno", metadata !"fpexcept.strict") strictfp
  %right10 = call i1 @is(<4 x i1> %holds10, i4 -8, i1 true) strictfp
  %status10 = select i1 %right10, i32 %status9, i32 10
  ret i32 %status10
}
