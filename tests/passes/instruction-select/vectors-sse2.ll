; flags: -mcpu=x86-64
; A comparison feeds its selection directly, and a narrow vector is extended or truncated on its
; way from or to memory.
define <4 x float> @select(<4 x float> %a, <4 x float> %b, <4 x float> %x, <4 x float> %y) {
  %less = fcmp olt <4 x float> %a, %b
  %r = select <4 x i1> %less, <4 x float> %x, <4 x float> %y
  ret <4 x float> %r
}

define void @narrow(ptr %p, <4 x i32> %x) {
  %bytes = load <4 x i8>, ptr %p
  %wide = zext <4 x i8> %bytes to <4 x i32>
  %sum = add <4 x i32> %wide, %x
  %narrow = trunc <4 x i32> %sum to <4 x i8>
  store <4 x i8> %narrow, ptr %p
  ret void
}
