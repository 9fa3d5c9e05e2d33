; flags: -mtriple=armv7-linux-gnueabihf -mattr=+neon
; The argument arrives in q4, and a product can take a lane only from q0 to q3.
declare ghccc void @next(<8 x i16>)

define ghccc void @f(<8 x i16> %x) {
  %factor = shufflevector <8 x i16> %x, <8 x i16> poison, <8 x i32> zeroinitializer
  %product = mul <8 x i16> %x, %factor
  tail call ghccc void @next(<8 x i16> %product)
  ret void
}
