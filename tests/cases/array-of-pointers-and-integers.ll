; targets: aarch64
; Pointers and words are alike, so the array goes on the stack as a whole.

define i64 @first(i64, i64, i64, i64, i64, i64, i64, [1 x { i64, ptr }] %a) {
  %x = extractvalue [1 x { i64, ptr }] %a, 0, 0
  ret i64 %x
}

define i32 @main() {
  %got1 = call i64 @first(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10)
  %bad1 = icmp ne i64 %got1, 9
  %status1 = select i1 %bad1, i32 1, i32 0
  ret i32 %status1
}
