; targets: aarch64
; Unlike an `i128`, an array of them may start at an odd register.

define i128 @second(i64, [2 x i128] %a) {
  %x = extractvalue [2 x i128] %a, 1
  ret i128 %x
}

define i32 @main() {
  %got1 = call i128 @second(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6)
  %bad1 = icmp ne i128 %got1, 92233720368547758084
  %status1 = select i1 %bad1, i32 1, i32 0
  ret i32 %status1
}
