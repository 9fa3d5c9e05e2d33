; targets: x86_64 aarch64 riscv64
; AddressSanitizer finds the latest dynamic object from the stack pointer, below which the
; arguments of calls may lie.

@size = global i32 48
@found = global ptr null

declare ptr @llvm.stacksave.p0()
declare i64 @llvm.get.dynamic.area.offset.i64()

define internal void @many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) noinline {
  ret void
}

; The offset is read anew in each round.
define internal i32 @in_a_loop() noinline {
entry:
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %right ]
  %size = load volatile i32, ptr @size
  %object = alloca i8, i32 %size
  %top = call ptr @llvm.stacksave.p0()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %found = getelementptr i8, ptr %top, i64 %offset
  store volatile ptr %found, ptr @found
  %seen = load volatile ptr, ptr @found
  %is_wrong = icmp ne ptr %seen, %object
  br i1 %is_wrong, label %wrong, label %right
right:
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %done
wrong:
  ret i32 2
done:
  ret i32 0
}

define i32 @main() {
  %size = load volatile i32, ptr @size
  %object = alloca i8, i32 %size
  %top = call ptr @llvm.stacksave.p0()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %later = alloca i8, i32 %size
  store volatile i8 0, ptr %later
  call void @many(i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11)
  %found = getelementptr i8, ptr %top, i64 %offset
  %wrong = icmp ne ptr %found, %object
  %looped = call i32 @in_a_loop()
  %status = select i1 %wrong, i32 1, i32 %looped
  ret i32 %status
}
