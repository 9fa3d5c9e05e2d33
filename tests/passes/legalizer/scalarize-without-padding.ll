; Two lanes are divided, not the four of their register.
define <2 x i32> @f(<2 x i32> %x, <2 x i32> %y) {
  %r = udiv <2 x i32> %x, %y
  ret <2 x i32> %r
}
