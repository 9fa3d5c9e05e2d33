define void @ends_by_pointer(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr { i32, i32, i32 }, ptr %p, i64 %i, i32 1
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @may_exit()

; The bound may be beyond any address, so the counter still ends the loop.
define void @ends_by_counter(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr { i32, i32, i32 }, ptr %p, i64 %i, i32 1
  store i32 0, ptr %at
  call void @may_exit()
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
