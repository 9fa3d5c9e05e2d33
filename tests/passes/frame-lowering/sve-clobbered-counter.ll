; flags: -mtriple=aarch64-linux-gnu -mattr=+sve
; pn8 is p8, which the convention keeps.
define aarch64_sve_vector_pcs void @f() {
  call void asm sideeffect "", "~{pn8}"()
  ret void
}
