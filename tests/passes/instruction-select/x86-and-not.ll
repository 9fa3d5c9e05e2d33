; A complement is folded into `andn` from either side, but only where there is BMI.
define i64 @folded(i64 %x, i64 %y) "target-features"="+bmi" {
  %not = xor i64 %x, -1
  %r = and i64 %y, %not
  ret i64 %r
}

define i64 @without_bmi(i64 %x, i64 %y) {
  %not = xor i64 %x, -1
  %r = and i64 %y, %not
  ret i64 %r
}
