; targets: x86_64 aarch64 riscv64 armv7
; Operands whose types are narrower, wider or more vector than front ends usually make them.

@small = global i4 2
@huge = global i128 u0x10000000000000001
@exponents = global <2 x i32> <i32 3, i32 -1>

declare <32 x i1> @llvm.get.active.lane.mask.v32i1.i4(i4, i4)
declare i32 @llvm.experimental.get.vector.length.i128(i128, i32, i1)
declare <2 x float> @llvm.powi.v2f32.v2i32(<2 x float>, <2 x i32>)
declare i1 @llvm.vector.reduce.and.v2i1(<2 x i1>)

define i32 @main() {
  ; There are more lanes than the bounds can count.
  %base = load volatile i4, ptr @small
  %mask = call <32 x i1> @llvm.get.active.lane.mask.v32i1.i4(i4 %base, i4 5)
  %bits = bitcast <32 x i1> %mask to i32
  %mask.ok = icmp eq i32 %bits, 7

  ; The count does not fit a pointer.
  %count = load volatile i128, ptr @huge
  %length = call i32 @llvm.experimental.get.vector.length.i128(i128 %count, i32 4, i1 false)
  %length.ok = icmp eq i32 %length, 4

  %exponents = load volatile <2 x i32>, ptr @exponents
  %powers = call <2 x float> @llvm.powi.v2f32.v2i32(<2 x float> splat (float 2.0), <2 x i32> %exponents)
  %equal = fcmp oeq <2 x float> %powers, <float 8.0, float 0.5>
  %powers.ok = call i1 @llvm.vector.reduce.and.v2i1(<2 x i1> %equal)

  %third = select i1 %powers.ok, i32 0, i32 3
  %second = select i1 %length.ok, i32 %third, i32 2
  %status = select i1 %mask.ok, i32 %second, i32 1
  ret i32 %status
}
