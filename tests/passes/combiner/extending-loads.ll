; flags: -mcpu=x86-64-v2
; A load that is extended to two registers becomes two, unless a store stands between.
define <8 x i32> @splits(ptr %p) {
  %narrow = load <8 x i8>, ptr %p
  %r = zext <8 x i8> %narrow to <8 x i32>
  ret <8 x i32> %r
}

define <8 x i32> @past_a_store(ptr %p, ptr %q) {
  %narrow = load <8 x i8>, ptr %p
  store i8 0, ptr %q
  %r = zext <8 x i8> %narrow to <8 x i32>
  ret <8 x i32> %r
}
