; targets: x86_64
; cmpxchg16b needs %rbx, so %r15 reaches the objects of this frame. Assembly takes that too.

@length = global i64 40

define i32 @main() "target-features"="+cx16" {
  %aligned = alloca i128, align 64
  %length = load volatile i64, ptr @length
  %varying = alloca i8, i64 %length, align 8
  store volatile i64 5, ptr %varying
  store volatile i128 7, ptr %aligned
  cmpxchg volatile ptr %aligned, i128 7, i128 30 seq_cst seq_cst, align 16
  %loaded = call i64 asm sideeffect "xorl %r15d, %r15d; addq $1, %r15; movq %r15, $0", "=r,*m,~{r15},~{flags}"(ptr elementtype(i64) %aligned)
  %passed = call i64 asm sideeffect "movq %r15, $0", "=r,{r15}"(i64 %loaded)
  %again = load volatile i64, ptr %aligned
  %sum = add i64 %passed, %again
  %wrong = icmp ne i64 %sum, 60
  %status = zext i1 %wrong to i32
  ret i32 %status
}
