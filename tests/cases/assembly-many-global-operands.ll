; targets: x86_64
; Memory operands in one variable share the register that its address is loaded to.
@words = weak global [10 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10]

define i32 @main() {
  %sum = call i64 asm "movq $1, $0; addq $2, $0; addq $3, $0; addq $4, $0; addq $5, $0; addq $6, $0; addq $7, $0; addq $8, $0; addq $9, $0; addq $10, $0",
      "=&r,*m,*m,*m,*m,*m,*m,*m,*m,*m,*m,~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},~{flags}"(
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 0),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 1),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 2),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 3),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 4),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 5),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 6),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 7),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 8),
      ptr elementtype(i64) getelementptr (i64, ptr @words, i64 9))
  %wrong = icmp ne i64 %sum, 55
  %status = zext i1 %wrong to i32
  ret i32 %status
}
