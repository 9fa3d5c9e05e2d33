; targets: x86_64
; A frame that is realigned and of variable size leaves rbx to the operands that must be there.

@length = global i64 40

define void @fill(ptr %varying, ptr %aligned) noinline {
  store volatile i64 5, ptr %varying
  store volatile i128 7, ptr %aligned
  ret void
}

define i64 @exchange() noinline "target-features"="+cx16" {
  %aligned = alloca i128, align 64
  %length = load volatile i64, ptr @length
  %varying = alloca i8, i64 %length, align 8
  call void @fill(ptr %varying, ptr %aligned)
  cmpxchg ptr %aligned, i128 7, i128 30 seq_cst seq_cst, align 16
  %new = load volatile i64, ptr %aligned
  %other = load volatile i64, ptr %varying
  %sum = add i64 %new, %other
  ret i64 %sum
}

; The second statement destroys the register that took the place of rbx.
define i64 @assembly() noinline {
  %aligned = alloca i128, align 64
  %length = load volatile i64, ptr @length
  %varying = alloca i8, i64 %length, align 8
  call void @fill(ptr %varying, ptr %aligned)
  %more = call i64 asm "addq $2, %rbx", "={bx},0,*m,~{flags}"(i64 100, ptr elementtype(i64) %aligned)
  call void asm sideeffect "xorl %r15d, %r15d", "~{r15},~{flags}"()
  %old = load volatile i64, ptr %aligned
  %sum = add i64 %more, %old
  ret i64 %sum
}

define i32 @main() {
  %kept = call { i64, i64 } asm sideeffect "movl $$11, %ebx; movl $$13, %r15d", "={bx},={r15}"()
  %rbx = extractvalue { i64, i64 } %kept, 0
  %r15 = extractvalue { i64, i64 } %kept, 1
  %exchange = call i64 @exchange()
  %assembly = call i64 @assembly()
  %product = mul i64 %rbx, %r15
  %exchange.wrong = icmp ne i64 %exchange, 35
  %assembly.wrong = icmp ne i64 %assembly, 114
  %product.wrong = icmp ne i64 %product, 143
  %third = select i1 %product.wrong, i32 3, i32 0
  %second = select i1 %assembly.wrong, i32 2, i32 %third
  %result = select i1 %exchange.wrong, i32 1, i32 %second
  ret i32 %result
}
