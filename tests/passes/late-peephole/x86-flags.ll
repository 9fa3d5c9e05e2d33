define i64 @shortened(i64 %x, ptr %p) nounwind {
  %sum = add i64 %x, 24
  store i64 %sum, ptr %p
  %less = add i64 %x, -1
  %zero = icmp eq i64 %less, 0
  %result = select i1 %zero, i64 %sum, i64 %less
  ret i64 %result
}

; The sum may overflow, so its flags do not say whether it is positive.
define i32 @test_stays(i32 %x, i32 %y, i32 %z) nounwind {
  %sum = add i32 %x, %y
  %positive = icmp sgt i32 %sum, 0
  %result = select i1 %positive, i32 %sum, i32 %z
  ret i32 %result
}
