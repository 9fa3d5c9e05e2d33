define void @hoisted(ptr %p) {
entry:
  br label %loop
loop:
  %x = load volatile i64, ptr %p
  %y = xor i64 %x, 81985529216486895
  store volatile i64 %y, ptr %p
  %done = icmp eq i64 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @work()

; Keeping the constant across these calls would cost more than making it.
define void @left(ptr %p) {
entry:
  br label %loop
loop:
  %x = load volatile i64, ptr %p
  %y = xor i64 %x, 81985529216486895
  store volatile i64 %y, ptr %p
  call void @work()
  call void @work()
  %done = icmp eq i64 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
