; The product leaves the loop and is shared. The quotient could trap, so it stays.
define i64 @loop(i64 %x, i64 %y, i1 %divides) {
entry:
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %latch ]
  %product = mul i64 %x, %y
  br i1 %divides, label %divide, label %latch
divide:
  %quotient = udiv i64 %x, %y
  br label %latch
latch:
  %term = phi i64 [ %product, %loop ], [ %quotient, %divide ]
  %again = mul i64 %x, %y
  %part = xor i64 %sum, %again
  %next = add i64 %part, %term
  %done = icmp eq i64 %next, 7
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}
