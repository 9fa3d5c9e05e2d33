; flags: -mtriple=x86_64-linux-gnu -mattr=+avx512f
; Operands in the registers of AVX-512 need only its foundation.
define i1 @mask(i1 %a) {
  %r = call i1 asm "knotw $1, $0", "=k,k"(i1 %a)
  ret i1 %r
}

define void @vector(ptr %p) {
  %r = call <16 x float> asm "vpxord $0, $0, $0", "={zmm17}"()
  store <16 x float> %r, ptr %p
  ret void
}
