; flags: -O2 -mcpu=x86-64-v4
; LLVM's preserve_allcc keeps at most 256 bits of a vector register, so this value is spilled.

declare dso_local preserve_allcc void @callee()

define <16 x i32> @caller(<16 x i32> %x) {
  call preserve_allcc void @callee()
  ret <16 x i32> %x
}
