; Unnamed floats go in general registers and unnamed pairs in aligned ones. A pair may be split
; between the last register and the stack, and anything wider goes by reference.
target triple = "riscv64-unknown-linux-gnu"

declare void @variadic(i32, ...)

define void @unnamed(double %x, i128 %y) {
  call void (i32, ...) @variadic(i32 signext 1, i128 %y, double %x)
  ret void
}

define i128 @split([7 x i64] %first, i128 %pair) {
  ret i128 %pair
}

define i256 @by_reference(i256 %x) {
  ret i256 %x
}
