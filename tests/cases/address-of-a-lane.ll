; targets: x86_64 aarch64 riscv64 armv7
; Lanes are packed, so an index into a vector steps by less than one into an array.

@lanes = global <4 x i24> <i24 10, i24 11, i24 12, i24 13>
@third = global ptr getelementptr (<4 x i24>, ptr @lanes, i32 0, i32 2)
@one = global i32 1

define i32 @main() {
  %index = load volatile i32, ptr @one
  %p = getelementptr <4 x i24>, ptr @lanes, i32 0, i32 %index
  %q = load volatile ptr, ptr @third
  %r = getelementptr <4 x i24>, ptr @lanes, i32 0, i32 3
  %x = load volatile i24, ptr %p, align 1
  %y = load volatile i24, ptr %q, align 1
  %z = load volatile i24, ptr %r, align 1
  %x.right = icmp eq i24 %x, 11
  %y.right = icmp eq i24 %y, 12
  %z.right = icmp eq i24 %z, 13
  %s3 = select i1 %z.right, i32 0, i32 3
  %s2 = select i1 %y.right, i32 %s3, i32 2
  %s1 = select i1 %x.right, i32 %s2, i32 1
  ret i32 %s1
}
