; targets: x86_64
; Which inputs a template pops from the x87 stack. The top must end where it began.
define internal i16 @top() noinline {
  %status = call i16 asm sideeffect "fnstsw $0", "={ax}"()
  %top = and i16 %status, 14336
  ret i16 %top
}

define i32 @main() {
  %number = alloca i32
  %start = call i16 @top()
  ; A clobber of another place asks for room, and the input stays.
  call void asm sideeffect "fld %st(0); fistpl $0", "=*m,{st},~{st(7)}"(ptr elementtype(i32) %number, double 7.0)
  %after_room = call i16 @top()
  ; An output takes the place of an input that is not tied to it.
  %negated = call double asm sideeffect "fchs", "={st},{st}"(double 2.0)
  %after_output = call i16 @top()
  %sum = call double asm sideeffect "faddp", "={st},0,{st(1)},~{st(1)}"(double %negated, double 5.0)
  %product = call double asm sideeffect "fmul $2, %st", "={st},0,f"(double %sum, double 2.0)
  %end = call i16 @top()

  %stored = load i32, ptr %number
  %a = icmp eq i16 %start, %after_room
  %b = icmp eq i16 %start, %after_output
  %c = icmp eq i16 %start, %end
  %d = icmp eq i32 %stored, 7
  %e = fcmp oeq double %product, 6.0
  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %abcd = and i1 %ab, %cd
  %all = and i1 %abcd, %e
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
