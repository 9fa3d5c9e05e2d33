; targets: x86_64 aarch64 riscv64
; The records of -fprofile-instr-generate find their counters by a distance of 64 bits.

@counters = private global [2 x i64] zeroinitializer
@neighbour = private global i64 1
@record = private global { i64, i64, i64 } {
  i64 7,
  i64 sub (i64 ptrtoint (ptr getelementptr (i64, ptr @counters, i64 1) to i64), i64 ptrtoint (ptr @record to i64)),
  i64 sub (i64 ptrtoint (ptr @neighbour to i64), i64 ptrtoint (ptr @record to i64))
}

define i32 @main() {
  %far = load volatile i64, ptr getelementptr (i64, ptr @record, i64 1)
  %near = load volatile i64, ptr getelementptr (i64, ptr @record, i64 2)
  %p = getelementptr i8, ptr @record, i64 %far
  %q = getelementptr i8, ptr @record, i64 %near
  %p.right = icmp eq ptr %p, getelementptr (i64, ptr @counters, i64 1)
  %q.right = icmp eq ptr %q, @neighbour
  %s2 = select i1 %q.right, i32 0, i32 2
  %s1 = select i1 %p.right, i32 %s2, i32 1
  ret i32 %s1
}
