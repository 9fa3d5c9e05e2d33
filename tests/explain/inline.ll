module asm ".macro twice register"
module asm "addl \\register, \\register"
module asm ".endm"

define i32 @statements(i32 %x) {
  %y = call i32 asm "addl $$1, $0; negl $0\0A\09notl $0", "=r,0"(i32 %x)
  ret i32 %y
}

define i32 @macro(i32 %x) {
  %y = call i32 asm "twice $0", "=r,0"(i32 %x)
  ret i32 %y
}
