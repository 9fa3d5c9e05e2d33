; Reaches data, a thread-local, a table of addresses and the C library, which each kind of link
; does in its own way.

@format = private constant [10 x i8] c"hello %d\0A\00"
@base = global i32 40
@pointer = constant ptr @base
@extra = thread_local global i32 2

declare i32 @printf(ptr, ...)

define i32 @main() {
  %address = load ptr, ptr @pointer
  %base = load i32, ptr %address
  %extra = load i32, ptr @extra
  %sum = add i32 %base, %extra
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
