; targets: x86_64 aarch64 riscv64 armv7
; A distance within a function needs no relocation, so it can have any width.
@bytes = internal constant [2 x i8] [i8 0, i8 trunc (i32 sub (i32 ptrtoint (ptr blockaddress(@pick, %second) to i32), i32 ptrtoint (ptr blockaddress(@pick, %first) to i32)) to i8)]
@one = internal global i32 1

define internal i32 @pick(i32 %index) noinline {
  %entry = getelementptr i8, ptr @bytes, i32 %index
  %distance = load volatile i8, ptr %entry
  %target = getelementptr i8, ptr blockaddress(@pick, %first), i8 %distance
  indirectbr ptr %target, [label %first, label %second]
first:
  ret i32 1
second:
  ret i32 0
}

define i32 @main() {
  %one = load volatile i32, ptr @one
  %status = call i32 @pick(i32 %one)
  ret i32 %status
}
