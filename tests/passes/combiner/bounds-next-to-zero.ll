; A bound next to zero becomes zero; one that is further away stays.
define i1 @below_one(i32 %x) {
  %r = icmp ult i32 %x, 1
  ret i1 %r
}

define i1 @above_minus_one(i32 %x) {
  %r = icmp sgt i32 %x, -1
  ret i1 %r
}

define i1 @kept(i32 %x) {
  %r = icmp sgt i32 %x, 1
  ret i1 %r
}
