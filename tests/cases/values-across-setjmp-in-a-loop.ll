; targets: x86_64 aarch64 riscv64 armv7
; Each function computes a value in round 1, and reads it after a jump back from round 4.

@buffer = internal global [128 x i64] zeroinitializer, align 16
@table = internal global [5 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14]
@sink = internal global i32 0

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)

; This convention keeps no register, so the counter lives in a slot, which the jump does not restore.
define ghccc void @work(i32 %i) {
  %is_last = icmp eq i32 %i, 4
  br i1 %is_last, label %jump, label %stay
jump:
  call void @_longjmp(ptr @buffer, i32 1)
  unreachable
stay:
  ret void
}

define i32 @folded_address(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %address = getelementptr i32, ptr @table, i32 %i
  %again = call i32 @_setjmp(ptr @buffer)
  %result = load volatile i32, ptr %address
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %result
}

define i32 @distant_address(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %address = getelementptr i32, ptr @table, i32 %i
  %again = call i32 @_setjmp(ptr @buffer)
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  %result = load volatile i32, ptr %address
  ret i32 %result
}

define i32 @shared_product(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %early = mul i32 %i, 77
  store volatile i32 %early, ptr @sink
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %result = mul i32 %i, 77
  %again = call i32 @_setjmp(ptr @buffer)
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %result
}

define i32 @comparison(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %is_small = icmp ult i32 %i, 3
  %again = call i32 @_setjmp(ptr @buffer)
  %result = select i1 %is_small, i32 5, i32 %first
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %result
}

define i32 @cancelled_casts(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %wide = zext i32 %i to i64
  %again = call i32 @_setjmp(ptr @buffer)
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  %result = trunc i64 %wide to i32
  ret i32 %result
}

define i32 @same_register(i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %result = bitcast i32 %i to i32
  %again = call i32 @_setjmp(ptr @buffer)
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call ghccc void @work(i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %result
}

define i32 @main() {
  %got1 = call i32 @folded_address(i32 0)
  %bad1 = icmp ne i32 %got1, 11
  %status1 = select i1 %bad1, i32 1, i32 0
  %got2 = call i32 @distant_address(i32 0)
  %bad2 = icmp ne i32 %got2, 11
  %status2 = select i1 %bad2, i32 2, i32 %status1
  %got3 = call i32 @shared_product(i32 0)
  %bad3 = icmp ne i32 %got3, 77
  %status3 = select i1 %bad3, i32 3, i32 %status2
  %got4 = call i32 @comparison(i32 0)
  %bad4 = icmp ne i32 %got4, 5
  %status4 = select i1 %bad4, i32 4, i32 %status3
  %got5 = call i32 @cancelled_casts(i32 0)
  %bad5 = icmp ne i32 %got5, 1
  %status5 = select i1 %bad5, i32 5, i32 %status4
  %got6 = call i32 @same_register(i32 0)
  %bad6 = icmp ne i32 %got6, 1
  %status6 = select i1 %bad6, i32 6, i32 %status5
  ret i32 %status6
}
