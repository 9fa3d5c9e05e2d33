; targets: x86_64 aarch64 riscv64 armv7
; A clamp before a truncation to lanes of 64 bits, where the bounds of a saturation no longer fit a word.

define <2 x i64> @clamp(<2 x i128> %x) noinline {
  %low = call <2 x i128> @llvm.smin(<2 x i128> %x, <2 x i128> splat (i128 9223372036854775807))
  %both = call <2 x i128> @llvm.smax(<2 x i128> %low, <2 x i128> splat (i128 -9223372036854775808))
  %narrow = trunc <2 x i128> %both to <2 x i64>
  ret <2 x i64> %narrow
}

define i32 @main() {
  %got = call <2 x i64> @clamp(<2 x i128> <i128 18446744073709551616, i128 -18446744073709551617>)
  %differs = icmp ne <2 x i64> %got, <i64 9223372036854775807, i64 -9223372036854775808>
  %any = call i1 @llvm.vector.reduce.or(<2 x i1> %differs)
  %status = zext i1 %any to i32
  ret i32 %status
}
