; targets: x86_64 aarch64 riscv64
; For a quiet NaN, every signalling comparison raises an exception and no other does, whatever the
; instruction or the routine for its predicate would do.

@floats = internal global <4 x float> <float 1.0, float 2.0, float 0x7FF8000000000000, float 3.0>
@quad = internal global fp128 0xL00000000000000007FFF800000000000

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
  %x = load volatile <4 x float>, ptr @floats
  call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %x, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @check(i32 1, i1 false) strictfp
  call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %x, metadata !"uge", metadata !"fpexcept.strict") strictfp
  call void @check(i32 2, i1 false) strictfp
  call <4 x i1> @llvm.experimental.constrained.fcmp.v4f32(<4 x float> %x, <4 x float> %x, metadata !"one", metadata !"fpexcept.strict") strictfp
  call void @check(i32 3, i1 false) strictfp
  call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %x, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @check(i32 4, i1 true) strictfp
  call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %x, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  call void @check(i32 5, i1 true) strictfp
  call <4 x i1> @llvm.experimental.constrained.fcmps.v4f32(<4 x float> %x, <4 x float> %x, metadata !"uno", metadata !"fpexcept.strict") strictfp
  call void @check(i32 6, i1 true) strictfp
  call <4 x float> @llvm.experimental.constrained.minnum.v4f32(<4 x float> %x, <4 x float> %x, metadata !"fpexcept.strict") strictfp
  call void @check(i32 7, i1 false) strictfp

  %q = load volatile fp128, ptr @quad
  call i1 @llvm.experimental.constrained.fcmp.f128(fp128 %q, fp128 %q, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @check(i32 8, i1 false) strictfp
  call i1 @llvm.experimental.constrained.fcmp.f128(fp128 %q, fp128 %q, metadata !"uge", metadata !"fpexcept.strict") strictfp
  call void @check(i32 9, i1 false) strictfp
  call i1 @llvm.experimental.constrained.fcmp.f128(fp128 %q, fp128 %q, metadata !"one", metadata !"fpexcept.strict") strictfp
  call void @check(i32 10, i1 false) strictfp
  call i1 @llvm.experimental.constrained.fcmps.f128(fp128 %q, fp128 %q, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @check(i32 11, i1 true) strictfp
  call i1 @llvm.experimental.constrained.fcmps.f128(fp128 %q, fp128 %q, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  call void @check(i32 12, i1 true) strictfp
  call i1 @llvm.experimental.constrained.fcmps.f128(fp128 %q, fp128 %q, metadata !"uno", metadata !"fpexcept.strict") strictfp
  call void @check(i32 13, i1 true) strictfp
  %less = call i1 @llvm.experimental.constrained.fcmp.f128(fp128 %q, fp128 %q, metadata !"ole", metadata !"fpexcept.strict") strictfp
  %more = call i1 @llvm.experimental.constrained.fcmp.f128(fp128 %q, fp128 %q, metadata !"ugt", metadata !"fpexcept.strict") strictfp
  %second = select i1 %more, i32 0, i32 15
  %status = select i1 %less, i32 14, i32 %second
  ret i32 %status
}
