; targets: aarch64
; A zero under "z" is a register, with or without a modifier.
define i32 @main() {
  %word = alloca i64
  store i64 -1, ptr %word
  call void asm sideeffect "str $1, $0", "=*Q,rz"(ptr elementtype(i64) %word, i64 0)
  %stored = load i64, ptr %word
  %sum = call i64 asm "orr $0, $1, $2; add ${0:w}, ${0:w}, ${3:w}", "=&r,rZ,r,rz"(ptr null, i64 %stored, i32 0)
  %wrong = icmp ne i64 %sum, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
