; targets: aarch64
; A product by a lane needs v0 to v15, and the assembly wants the same value in v20 and v21.

define <8 x i16> @scaled(<8 x i16> %x) noinline {
  %three = call <8 x i16> asm "movi $0.8h, 3", "={v20}"()
  %factor = shufflevector <8 x i16> %three, <8 x i16> poison, <8 x i32> zeroinitializer
  %product = mul <8 x i16> %x, %factor
  %sum = call <8 x i16> asm "add $0.8h, $1.8h, $2.8h", "=w,w,{v21}"(<8 x i16> %product, <8 x i16> %three)
  ret <8 x i16> %sum
}

define i32 @main() {
  %lanes = call <8 x i16> @scaled(<8 x i16> splat (i16 5))
  %last = extractelement <8 x i16> %lanes, i64 7
  %wrong = icmp ne i16 %last, 18
  %status = zext i1 %wrong to i32
  ret i32 %status
}
