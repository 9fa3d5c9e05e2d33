; targets: x86_64 aarch64 riscv64 armv7
; The distance between two labels is known, so it needs no relocation of its own width.

@narrow = internal constant i8 trunc (i32 sub (i32 ptrtoint (ptr blockaddress(@jump, %second) to i32), i32 ptrtoint (ptr blockaddress(@jump, %first) to i32)) to i8)
@wider = internal constant i16 trunc (i32 sub (i32 ptrtoint (ptr blockaddress(@jump, %second) to i32), i32 ptrtoint (ptr blockaddress(@jump, %first) to i32)) to i16)

define internal i32 @jump(i16 %distance) noinline {
entry:
  %to = getelementptr i8, ptr blockaddress(@jump, %first), i16 %distance
  indirectbr ptr %to, [label %first, label %second]
first:
  ret i32 10
second:
  ret i32 20
}

define i32 @main() {
  %narrow = load volatile i8, ptr @narrow
  %wider = load volatile i16, ptr @wider
  %extended = sext i8 %narrow to i16
  %x = call i32 @jump(i16 %extended)
  %y = call i32 @jump(i16 %wider)
  %x.right = icmp eq i32 %x, 20
  %y.right = icmp eq i32 %y, 20
  %s2 = select i1 %y.right, i32 0, i32 2
  %s1 = select i1 %x.right, i32 %s2, i32 1
  ret i32 %s1
}
