; targets: x86_64 aarch64 riscv64 armv7
; A difference of addresses that is computed in 64 bits, whatever the size of a pointer.
@bytes = internal global [8 x i8] zeroinitializer
@distance = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @bytes, i32 5) to i64), i64 ptrtoint (ptr @distance to i64)) to i32)

define i32 @main() {
  %distance = load volatile i32, ptr @distance
  %start = ptrtoint ptr @distance to i32
  %end = add i32 %start, %distance
  %wrong = icmp ne i32 %end, ptrtoint (ptr getelementptr (i8, ptr @bytes, i32 5) to i32)
  %status = zext i1 %wrong to i32
  ret i32 %status
}
