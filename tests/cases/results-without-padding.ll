; targets: armv7
; An `i64` result follows a word at once, so these fill r0 to r3.

define { i32, i64, i32 } @three() {
  ret { i32, i64, i32 } { i32 1, i64 12884901890, i32 4 }
}

define i32 @main() {
  %got1 = call i128 @three()
  %bad1 = icmp ne i128 %got1, 316912650112397582603894390785
  %status1 = select i1 %bad1, i32 1, i32 0
  ret i32 %status1
}
