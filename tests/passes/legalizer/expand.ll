; A wide integer is two registers, also through a phi, and a constant shift just moves a half.
define i64 @f(i128 %x, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi i128 [ 1, %entry ], [ %next, %loop ]
  %next = add i128 %sum, %x
  br i1 %again, label %loop, label %done
done:
  %high = lshr i128 %next, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}
