; targets: armv7
; An address whose step wraps to nothing cannot count the rounds of its loop.
@rounds = global i16 0

define void @count(ptr %p, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %offset = shl i32 %i, 16
  %at = getelementptr i8, ptr %p, i32 %offset
  %old = load i16, ptr %at
  %new = add i16 %old, 1
  store i16 %new, ptr %at
  %next = add i32 %i, 65536
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  call void @count(ptr @rounds, i32 327680)
  %got = load i16, ptr @rounds
  %bad = icmp ne i16 %got, 5
  %result = zext i1 %bad to i32
  ret i32 %result
}
