; targets: x86_64 aarch64 riscv64 armv7
; A pattern may be of any sized type.

@pairs = global [4 x { i8, i32 }] zeroinitializer
@three = global i32 3

define i32 @main() {
  %count = load volatile i32, ptr @three
  call void @llvm.experimental.memset.pattern.p0.sl_i8i32s.i32(ptr align 4 @pairs, { i8, i32 } { i8 5, i32 6 }, i32 %count, i1 false)
  %x = load volatile i8, ptr @pairs
  %y = load volatile i32, ptr getelementptr ({ i8, i32 }, ptr @pairs, i32 2, i32 1)
  %z = load volatile i8, ptr getelementptr ({ i8, i32 }, ptr @pairs, i32 3)
  %x.right = icmp eq i8 %x, 5
  %y.right = icmp eq i32 %y, 6
  %z.right = icmp eq i8 %z, 0
  %s3 = select i1 %z.right, i32 0, i32 3
  %s2 = select i1 %y.right, i32 %s3, i32 2
  %s1 = select i1 %x.right, i32 %s2, i32 1
  ret i32 %s1
}
