; targets: x86_64 aarch64 riscv64 armv7
; A strict maximum with a signalling NaN is a quiet one.

@nan = internal global float 0x7FF4000000000000

define i32 @main() strictfp {
  %nan = load volatile float, ptr @nan
  %greater = call float @llvm.experimental.constrained.maximum.f32(float %nan, float 1.0, metadata !"fpexcept.strict") strictfp
  %is_quiet = call i1 @llvm.is.fpclass.f32(float %greater, i32 2) strictfp
  %status = select i1 %is_quiet, i32 0, i32 1
  ret i32 %status
}
