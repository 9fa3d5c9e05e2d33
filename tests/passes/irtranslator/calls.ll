; A narrow argument is extended, a variadic call counts its vector registers, and a result with too
; many members comes back through memory.
declare void @narrow(i8 zeroext)
declare i32 @printf(ptr, ...)
declare [4 x i64] @many()

define i64 @f(i8 %byte, ptr %format, double %x) {
  call void @narrow(i8 %byte)
  call i32 (ptr, ...) @printf(ptr %format, double %x)
  %all = call [4 x i64] @many()
  %third = extractvalue [4 x i64] %all, 2
  ret i64 %third
}
