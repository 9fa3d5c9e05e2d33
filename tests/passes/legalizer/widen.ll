; Three lanes are computed as four, but exactly twelve bytes are read and written.
define void @f(ptr %p) {
  %x = load <3 x float>, ptr %p
  %y = fadd <3 x float> %x, %x
  store <3 x float> %y, ptr %p
  ret void
}
