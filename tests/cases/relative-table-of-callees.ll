; targets: x86_64
; A relative vtable reaches a function of another library through the PLT. GNU ld 2.40 has no such
; relocation for the other targets.

declare i32 @abs(i32)

@table = internal constant [3 x i32] [
  i32 0,
  i32 0,
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @abs to i64), i64 ptrtoint (ptr getelementptr (i32, ptr @table, i64 1) to i64)) to i32)
]
@pointer = global ptr dso_local_equivalent @abs

declare ptr @llvm.load.relative.i32(ptr, i32)

define i32 @main() {
  %f = call ptr @llvm.load.relative.i32(ptr getelementptr (i32, ptr @table, i64 1), i32 4)
  %g = load volatile ptr, ptr @pointer
  %x = call i32 %f(i32 -5)
  %y = call i32 %g(i32 -6)
  %x.right = icmp eq i32 %x, 5
  %y.right = icmp eq i32 %y, 6
  %s2 = select i1 %y.right, i32 0, i32 2
  %s1 = select i1 %x.right, i32 %s2, i32 1
  ret i32 %s1
}
