; targets: x86_64 aarch64 riscv64 armv7
; Data right before a function, which GHC uses for its info tables.

@text = private constant [3 x i8] c"hi\00"

define internal i32 @entry() align 8 prefix <{ i32, i32 }> <{ i32 sub (i32 ptrtoint (ptr @text to i32), i32 ptrtoint (ptr @entry to i32)), i32 77 }> {
  ret i32 5
}

define i32 @main() {
  %pointer = alloca ptr
  store volatile ptr @entry, ptr %pointer
  %function = load volatile ptr, ptr %pointer
  %at.tag = getelementptr i32, ptr %function, i32 -1
  %at.distance = getelementptr i32, ptr %function, i32 -2
  %tag = load i32, ptr %at.tag
  %distance = load i32, ptr %at.distance
  %at.text = getelementptr i8, ptr %function, i32 %distance
  %letter = load i8, ptr %at.text
  %wide = zext i8 %letter to i32
  %result = call i32 %function()
  %partial = add i32 %tag, %result
  %sum = add i32 %partial, %wide
  %wrong = icmp ne i32 %sum, 186
  %status = zext i1 %wrong to i32
  ret i32 %status
}
