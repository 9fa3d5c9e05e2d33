; targets: x86_64 aarch64 armv7
; On ARMv7 the chain is in the register that otherwise holds the callee.

define i32 @inner(ptr nest %chain, ptr %next, i32 %x) {
  %base = ptrtoint ptr %chain to i32
  %sum = add i32 %base, %x
  ret i32 %sum
}

define i32 @outer(ptr nest %chain, ptr %next, i32 %x) {
  %sum = musttail call i32 %next(ptr nest %chain, ptr null, i32 %x)
  ret i32 %sum
}

define i32 @main() {
  %got1 = call i32 @outer(ptr nest inttoptr (i32 40 to ptr), ptr @inner, i32 2)
  %bad1 = icmp ne i32 %got1, 42
  %status1 = select i1 %bad1, i32 1, i32 0
  ret i32 %status1
}
