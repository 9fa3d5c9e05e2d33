; A structure load defines a sequence, and products read the halves of its members in place.
target triple = "aarch64-unknown-linux-gnu"

define void @products(ptr %from, ptr %to) {
  %all = load <16 x i16>, ptr %from
  %even = shufflevector <16 x i16> %all, <16 x i16> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <16 x i16> %all, <16 x i16> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %x = sext <8 x i16> %even to <8 x i32>
  %y = sext <8 x i16> %odd to <8 x i32>
  %product = mul <8 x i32> %x, %y
  store <8 x i32> %product, ptr %to
  ret void
}

define <4 x i32> @by_element(<4 x i32> %sum, <4 x i32> %x, <4 x i32> %y) {
  %lane = shufflevector <4 x i32> %y, <4 x i32> poison, <4 x i32> splat (i32 2)
  %product = mul <4 x i32> %x, %lane
  %result = add <4 x i32> %sum, %product
  ret <4 x i32> %result
}
