; flags: -O0
; An `fp128` has more precision than two words, so both halves of the integer are converted.
target triple = "armv7-unknown-linux-gnueabihf"

define fp128 @signed(i128 %x) {
  %r = sitofp i128 %x to fp128
  ret fp128 %r
}
