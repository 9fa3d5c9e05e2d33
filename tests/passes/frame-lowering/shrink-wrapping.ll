declare i32 @work(i32)

define i32 @early_return(i32 %x) {
  %none = icmp eq i32 %x, 0
  br i1 %none, label %done, label %call
call:
  %got = call i32 @work(i32 %x)
  %more = add i32 %got, 1
  br label %done
done:
  %result = phi i32 [ 7, %0 ], [ %more, %call ]
  ret i32 %result
}

; Every path calls.
define i32 @no_bare_path(i32 %x) {
  %none = icmp eq i32 %x, 0
  br i1 %none, label %first, label %second
first:
  %a = call i32 @work(i32 1)
  ret i32 0
second:
  %b = call i32 @work(i32 2)
  ret i32 1
}
