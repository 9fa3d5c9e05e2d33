; targets: x86_64 aarch64 riscv64 armv7
; An undefined operand is any one value, so each result is within what the operation can give.
; The unused arguments fill the registers that such an operand is likely to be found in.

define i32 @remainder(i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %result = urem i32 undef, 10
  ret i32 %result
}

define i32 @uninitialized(i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %variable = alloca i32
  %value = load i32, ptr %variable
  %result = urem i32 %value, 7
  ret i32 %result
}

define i32 @lane(i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %vector = insertelement <2 x i32> undef, i32 %a, i32 0
  %remainders = urem <2 x i32> %vector, <i32 3, i32 10>
  %result = extractelement <2 x i32> %remainders, i32 1
  ret i32 %result
}

define i64 @least(i64 %a, i64 %b, i64 %bound) noinline {
  %result = call i64 @llvm.umin.i64(i64 undef, i64 %bound)
  ret i64 %result
}

define i32 @population(i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %result = call i32 @llvm.ctpop.i32(i32 undef)
  ret i32 %result
}

define i128 @either(i128 %x, i128 %y) noinline {
  %result = select i1 undef, i128 %x, i128 %y
  ret i128 %result
}

define i32 @main() {
  %remainder = call i32 @remainder(i32 1000, i32 20001, i32 300002, i32 4000003)
  %uninitialized = call i32 @uninitialized(i32 1000, i32 20001, i32 300002, i32 4000003)
  %lane = call i32 @lane(i32 1000, i32 20001, i32 300002, i32 4000003)
  %least = call i64 @least(i64 1, i64 -1, i64 5)
  %population = call i32 @population(i32 -1, i32 -2, i32 -3, i32 -4)
  %either = call i128 @either(i128 0, i128 -1)
  %next = add i128 %either, 1
  %remainder.wrong = icmp uge i32 %remainder, 10
  %uninitialized.wrong = icmp uge i32 %uninitialized, 7
  %lane.wrong = icmp uge i32 %lane, 10
  %least.wrong = icmp ugt i64 %least, 5
  %population.wrong = icmp ugt i32 %population, 32
  %either.wrong = icmp ugt i128 %next, 1
  %sixth = select i1 %either.wrong, i32 6, i32 0
  %fifth = select i1 %population.wrong, i32 5, i32 %sixth
  %fourth = select i1 %least.wrong, i32 4, i32 %fifth
  %third = select i1 %lane.wrong, i32 3, i32 %fourth
  %second = select i1 %uninitialized.wrong, i32 2, i32 %third
  %result = select i1 %remainder.wrong, i32 1, i32 %second
  ret i32 %result
}
