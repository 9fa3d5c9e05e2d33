; A zero between a comparison and its reader is a move, because xor would destroy the flags.
define i32 @choose(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, 5
  %r = select i1 %less, i32 %y, i32 0
  ret i32 %r
}

define i32 @equal_floats(double %x, double %y) {
  %equal = fcmp oeq double %x, %y
  br i1 %equal, label %yes, label %no
yes:
  ret i32 0
no:
  ret i32 1
}
