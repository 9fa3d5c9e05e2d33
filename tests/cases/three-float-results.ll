; targets: x86_64
; `fastcc` returns a third float in xmm2, where the call looks for a third vector.

define fastcc [3 x float] @three() {
  ret [3 x float] [float 1.0, float 2.0, float 4.0]
}

define i32 @main() {
  %all = call fastcc [3 x <4 x float>] @three()
  %third = extractvalue [3 x <4 x float>] %all, 2
  %x = extractelement <4 x float> %third, i32 0
  %bad = fcmp une float %x, 4.0
  %status = zext i1 %bad to i32
  ret i32 %status
}
