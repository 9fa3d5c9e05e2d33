; Arguments fill each kind of register and then the stack. An i128 is never split between them.
define i128 @f(i8 signext %a, double %b, i64, i64, i64, i64, i128 %wide, ptr byval([3 x i64]) %copy, i32 %last) {
  ret i128 %wide
}
