; An i128 starts at an even register. An array that does not fit goes on the stack whole, and so
; does everything of its kind after it.
target triple = "aarch64-unknown-linux-gnu"

define void @arguments(ptr sret(i256) %result, i8 %a, i128 %b, [3 x i64] %c, [2 x i64] %d, i64 %e, [3 x float] %f, <1 x i64> %g) {
  ret void
}
