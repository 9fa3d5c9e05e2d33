; flags: -O2 -mcpu=sandybridge
; With AVX, an atomic load of 128 bits writes nothing, so it can read a constant. Any other is halved.

define i128 @atomic(ptr %p) {
  %value = load atomic i128, ptr %p seq_cst, align 16
  ret i128 %value
}

define i128 @plain(ptr %p) {
  %value = load i128, ptr %p, align 16
  ret i128 %value
}
