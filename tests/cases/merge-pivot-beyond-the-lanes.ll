; targets: x86_64 aarch64 riscv64 armv7
; The pivot of `llvm.vp.merge` has no sign, and may lie beyond the last lane.

define i32 @merged(i32 %pivot) noinline {
  %lanes = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> <i1 1, i1 0, i1 1, i1 1>, <4 x i32> <i32 1, i32 2, i32 4, i32 8>, <4 x i32> zeroinitializer, i32 %pivot)
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %lanes)
  ret i32 %sum
}

define i32 @main() {
  %inside = call i32 @merged(i32 3)
  %beyond = call i32 @merged(i32 -1)
  %first = icmp ne i32 %inside, 5
  %second = icmp ne i32 %beyond, 13
  %later = select i1 %second, i32 2, i32 0
  %status = select i1 %first, i32 1, i32 %later
  ret i32 %status
}
