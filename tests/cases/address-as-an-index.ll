; targets: x86_64 aarch64 riscv64
; In an initialiser, the index of a byte may itself be made of addresses.

@first = internal global i32 1
@second = internal global i32 2
@from_null = global ptr getelementptr (i8, ptr null, i64 ptrtoint (ptr @first to i64))
@moved = global ptr getelementptr (i8, ptr @first, i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @first to i64)))

define i32 @main() {
  %p = load volatile ptr, ptr @from_null
  %q = load volatile ptr, ptr @moved
  %p.right = icmp eq ptr %p, @first
  %q.right = icmp eq ptr %q, @second
  %s2 = select i1 %q.right, i32 0, i32 2
  %s1 = select i1 %p.right, i32 %s2, i32 1
  ret i32 %s1
}
