; targets: x86_64 aarch64 riscv64 armv7
; The block of the `tail` call is translated before that of `_setjmp`, but runs after it. As a
; jump, it would give up the frame that `longjmp` returns to.

@buffer = internal global [1024 x i8] zeroinitializer, align 16
@rounds = internal global i32 0

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

define internal i32 @spoil_and_jump() noinline {
  %junk = alloca [256 x i8], align 16
  call void @llvm.memset.p0.i32(ptr %junk, i8 -1, i32 256, i1 true)
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
}

define internal i32 @resumed() noinline {
entry:
  %kept = alloca [32 x i32]
  store volatile i32 0, ptr %kept
  br label %again

again:
  %round = load volatile i32, ptr @rounds
  %is_first = icmp eq i32 %round, 0
  br i1 %is_first, label %mark, label %leave

leave:
  %never = tail call i32 @spoil_and_jump()
  ret i32 %never

mark:
  store volatile i32 1, ptr @rounds
  %value = call i32 @_setjmp(ptr @buffer)
  %is_direct = icmp eq i32 %value, 0
  br i1 %is_direct, label %again, label %done

done:
  %result = load volatile i32, ptr %kept
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @resumed()
  %failed = icmp ne i32 %result, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
