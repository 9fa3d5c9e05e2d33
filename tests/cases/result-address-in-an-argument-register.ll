; targets: aarch64
; An `sret` that is also `inreg` takes x0 or x1.

@seen = internal global i64 0

define void @second(ptr %this, ptr inreg sret(i64) %result, i64 %x) {
  store i64 %x, ptr @seen
  ret void
}

define i32 @main() {
  call void @second(i64 1, i64 2, i64 3)
  %got1 = load i64, ptr @seen
  %bad1 = icmp ne i64 %got1, 3
  %status1 = select i1 %bad1, i32 1, i32 0
  ret i32 %status1
}
