; The product stays before the call: when that returns again, a later round has changed %i.
declare i32 @_setjmp(ptr) returns_twice
declare void @work(ptr, i32)

define i32 @kept(ptr %buffer, i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %round ]
  %marks = icmp eq i32 %i, 1
  br i1 %marks, label %mark, label %round
mark:
  %product = mul i32 %i, 7
  %again = call i32 @_setjmp(ptr %buffer)
  %has_jumped = icmp ne i32 %again, 0
  br i1 %has_jumped, label %done, label %round
round:
  call void @work(ptr %buffer, i32 %i)
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %product
}
