; targets: x86_64
; The calls name the words one by one, in the places that llc gives them.

define i128 @split(i64, i64, i64, i64, i64, { i128 } %s) {
  %x = extractvalue { i128 } %s, 0
  ret i128 %x
}

define i128 @unaligned(i64, i64, i64, i64, i64, i64, i64, [2 x i128] %s) {
  %x = extractvalue [2 x i128] %s, 1
  ret i128 %x
}

define i32 @main() {
  %got1 = call i128 @split(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %bad1 = icmp ne i128 %got1, 129127208515966861318
  %status1 = select i1 %bad1, i32 1, i32 0
  %got2 = call i128 @unaligned(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12)
  %bad2 = icmp ne i128 %got2, 202914184810805067786
  %status2 = select i1 %bad2, i32 2, i32 %status1
  ret i32 %status2
}
