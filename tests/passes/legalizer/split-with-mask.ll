; Each half of a comparison feeds its half of the selection, with no mask built in between.
define <8 x float> @f(<8 x i32> %a, <8 x i32> %b, <8 x float> %x, <8 x float> %y) {
  %greater = icmp sgt <8 x i32> %a, %b
  %r = select <8 x i1> %greater, <8 x float> %x, <8 x float> %y
  ret <8 x float> %r
}
