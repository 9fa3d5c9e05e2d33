; flags: -O2
define <16 x i32> @distance(<16 x i8> %x, <16 x i8> %y) {
  %a = zext <16 x i8> %x to <16 x i32>
  %b = zext <16 x i8> %y to <16 x i32>
  %d = sub <16 x i32> %a, %b
  %r = call <16 x i32> @llvm.abs(<16 x i32> %d, i1 false)
  ret <16 x i32> %r
}

define <16 x i32> @distance_of_mixed_signs(<16 x i8> %x, <16 x i8> %y) {
  %a = zext <16 x i8> %x to <16 x i32>
  %b = sext <16 x i8> %y to <16 x i32>
  %d = sub <16 x i32> %a, %b
  %r = call <16 x i32> @llvm.abs(<16 x i32> %d, i1 false)
  ret <16 x i32> %r
}

define <16 x i8> @saturating_sum(<16 x i8> %x, <16 x i8> %y) {
  %a = zext <16 x i8> %x to <16 x i32>
  %b = zext <16 x i8> %y to <16 x i32>
  %s = add <16 x i32> %a, %b
  %m = call <16 x i32> @llvm.umin(<16 x i32> %s, <16 x i32> splat (i32 255))
  %r = trunc <16 x i32> %m to <16 x i8>
  ret <16 x i8> %r
}

define <16 x i8> @sum_with_a_lower_bound(<16 x i8> %x, <16 x i8> %y) {
  %a = zext <16 x i8> %x to <16 x i32>
  %b = zext <16 x i8> %y to <16 x i32>
  %s = add <16 x i32> %a, %b
  %m = call <16 x i32> @llvm.umin(<16 x i32> %s, <16 x i32> splat (i32 254))
  %r = trunc <16 x i32> %m to <16 x i8>
  ret <16 x i8> %r
}

define <16 x i8> @masked_step(<16 x i8> %x, <16 x i8> %y) {
  %c = icmp sgt <16 x i8> %x, %y
  %s = add <16 x i8> %x, splat (i8 32)
  %r = select <16 x i1> %c, <16 x i8> %s, <16 x i8> %x
  ret <16 x i8> %r
}

define <16 x i8> @step_from_another_value(<16 x i8> %x, <16 x i8> %y) {
  %c = icmp sgt <16 x i8> %x, %y
  %s = add <16 x i8> %y, splat (i8 32)
  %r = select <16 x i1> %c, <16 x i8> %s, <16 x i8> %x
  ret <16 x i8> %r
}

define <4 x i32> @times_seven(<4 x i32> %x) {
  %r = mul <4 x i32> %x, splat (i32 7)
  ret <4 x i32> %r
}

define <4 x i32> @times_eleven(<4 x i32> %x) {
  %r = mul <4 x i32> %x, splat (i32 11)
  ret <4 x i32> %r
}

define <4 x i32> @product_of_words(<4 x i16> %x, <4 x i16> %y) {
  %a = sext <4 x i16> %x to <4 x i32>
  %b = sext <4 x i16> %y to <4 x i32>
  %r = mul <4 x i32> %a, %b
  ret <4 x i32> %r
}

define <4 x i32> @product_of_mixed_words(<4 x i16> %x, <4 x i16> %y) {
  %a = sext <4 x i16> %x to <4 x i32>
  %b = zext <4 x i16> %y to <4 x i32>
  %r = mul <4 x i32> %a, %b
  ret <4 x i32> %r
}
