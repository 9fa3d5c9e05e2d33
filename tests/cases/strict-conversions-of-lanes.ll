; targets: x86_64 aarch64 riscv64 armv7
; A strict conversion raises the exceptions of its own lanes, even if it is unused, and none for
; what else is in its register. The last lanes are signalling NaNs, or integers that no float holds.

@floats = internal global <4 x float> <float 1.0, float 2.0, float 3.0, float 0x7FF4000000000000>
@halves = internal global <4 x half> <half 1.0, half 2.0, half 0xH7D00, half 0xH7D00>
@words = internal global <4 x i32> <i32 1, i32 2, i32 16777217, i32 16777217>
@many = global <8 x float> splat (float 0x7FF4000000000000)

declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)
declare void @exit(i32)

; Ends the program with `number` unless whether anything was raised is as `expected`.
define internal void @check(i32 %number, i1 %expected) noinline strictfp {
  %flags = call i32 @fetestexcept(i32 -1) strictfp
  call i32 @feclearexcept(i32 -1) strictfp
  %raised = icmp ne i32 %flags, 0
  %right = icmp eq i1 %raised, %expected
  br i1 %right, label %done, label %fail

fail:
  call void @exit(i32 %number) strictfp
  unreachable

done:
  ret void
}

define i32 @main() strictfp {
  call i32 @feclearexcept(i32 -1) strictfp
  %floats = load volatile <4 x float>, ptr @floats
  %three = shufflevector <4 x float> %floats, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  call <3 x double> @llvm.experimental.constrained.fpext.v3f64.v3f32(<3 x float> %three, metadata !"fpexcept.strict") strictfp
  call void @check(i32 1, i1 false) strictfp
  call <3 x i16> @llvm.experimental.constrained.fptosi.v3i16.v3f32(<3 x float> %three, metadata !"fpexcept.strict") strictfp
  call void @check(i32 2, i1 false) strictfp
  call <3 x i1> @llvm.experimental.constrained.fcmps.v3f32(<3 x float> %three, <3 x float> %three, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @check(i32 3, i1 false) strictfp

  %halves = load volatile <4 x half>, ptr @halves
  %two = shufflevector <4 x half> %halves, <4 x half> poison, <2 x i32> <i32 0, i32 1>
  call <2 x float> @llvm.experimental.constrained.fpext.v2f32.v2f16(<2 x half> %two, metadata !"fpexcept.strict") strictfp
  call void @check(i32 4, i1 false) strictfp

  %words = load volatile <4 x i32>, ptr @words
  %pair = shufflevector <4 x i32> %words, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  call <2 x float> @llvm.experimental.constrained.sitofp.v2f32.v2i32(<2 x i32> %pair, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @check(i32 5, i1 false) strictfp

  %again = load volatile <4 x float>, ptr @floats
  %one = extractelement <4 x float> %again, i32 0
  call half @llvm.experimental.constrained.fptrunc.f16.f32(float %one, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @check(i32 6, i1 false) strictfp

  %many = load <8 x float>, ptr @many
  call <8 x double> @llvm.experimental.constrained.fpext.v8f64.v8f32(<8 x float> %many, metadata !"fpexcept.strict") strictfp
  call void @check(i32 7, i1 true) strictfp
  ret i32 0
}
