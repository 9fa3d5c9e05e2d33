; Each idiom is matched, and the near miss after it is not.
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %next = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %next, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %r = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %r
}

define <16 x i8> @signed_average(<16 x i8> %a, <16 x i8> %b) {
  %x = sext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %next = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %next, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %r = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %r
}

define <8 x i16> @saturates(<8 x i32> %x) {
  %capped = call <8 x i32> @llvm.smin(<8 x i32> %x, <8 x i32> splat (i32 32767))
  %clamped = call <8 x i32> @llvm.smax(<8 x i32> %capped, <8 x i32> splat (i32 -32768))
  %r = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %r
}

define <8 x i16> @clamps_tighter(<8 x i32> %x) {
  %capped = call <8 x i32> @llvm.smin(<8 x i32> %x, <8 x i32> splat (i32 32767))
  %clamped = call <8 x i32> @llvm.smax(<8 x i32> %capped, <8 x i32> splat (i32 -32767))
  %r = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %r
}
