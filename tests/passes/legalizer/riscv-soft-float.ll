; flags: -mattr=-f
; A float that no register holds travels as an integer, and its arithmetic is a call.
target triple = "riscv64-unknown-linux-gnu"

define double @arithmetic(double %x, float %y, i1 %c) {
  %wide = fpext float %y to double
  %negated = fneg double %wide
  %chosen = select i1 %c, double %x, double %negated
  %sum = fadd double %chosen, 1.0
  ret double %sum
}

define fp128 @quad(i32 %x) {
  %y = uitofp i32 %x to fp128
  ret fp128 %y
}
