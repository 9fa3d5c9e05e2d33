; A comparison that was widened and is tested against zero is used directly; against two it is not.
define i1 @inverted(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %wide = zext i1 %less to i32
  %r = icmp eq i32 %wide, 0
  ret i1 %r
}

define i1 @kept(i1 %c) {
  %wide = zext i1 %c to i32
  %r = icmp eq i32 %wide, 2
  ret i1 %r
}
