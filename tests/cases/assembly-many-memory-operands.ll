; targets: x86_64
; Memory operands at fixed distances from one pointer share its register.
@words = internal global [10 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10]

define internal i64 @sum(ptr %p) noinline {
  %p0 = getelementptr i64, ptr %p, i64 0
  %p1 = getelementptr i64, ptr %p, i64 1
  %p2 = getelementptr i64, ptr %p, i64 2
  %p3 = getelementptr i64, ptr %p, i64 3
  %p4 = getelementptr i64, ptr %p, i64 4
  %p5 = getelementptr i64, ptr %p, i64 5
  %p6 = getelementptr i64, ptr %p, i64 6
  %p7 = getelementptr i64, ptr %p, i64 7
  %p8 = getelementptr i64, ptr %p, i64 8
  %p9 = getelementptr i64, ptr %p, i64 9
  %sum = call i64 asm "movq $1, $0; addq $2, $0; addq $3, $0; addq $4, $0; addq $5, $0; addq $6, $0; addq $7, $0; addq $8, $0; addq $9, $0; addq $10, $0",
      "=&r,*m,*m,*m,*m,*m,*m,*m,*m,*m,*m,~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},~{flags}"(
      ptr elementtype(i64) %p0,
      ptr elementtype(i64) %p1,
      ptr elementtype(i64) %p2,
      ptr elementtype(i64) %p3,
      ptr elementtype(i64) %p4,
      ptr elementtype(i64) %p5,
      ptr elementtype(i64) %p6,
      ptr elementtype(i64) %p7,
      ptr elementtype(i64) %p8,
      ptr elementtype(i64) %p9)
  ret i64 %sum
}

define i32 @main() {
  %sum = call i64 @sum(ptr @words)
  %wrong = icmp ne i64 %sum, 55
  %status = zext i1 %wrong to i32
  ret i32 %status
}
