; flags: -pass-remarks-missed=legalizer
; Only what is really done lane by lane is reported, with its line.
define <2 x i64> @f(<2 x i64> %x, <2 x i64> %y) {
  %product = mul <2 x i64> %x, %y
  %r = udiv <2 x i64> %product, %y
  ret <2 x i64> %r
}
