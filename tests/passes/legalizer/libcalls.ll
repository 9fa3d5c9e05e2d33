; Quad floats and 128-bit division call the runtime library; half is computed as float.
define fp128 @quad(fp128 %x, fp128 %y) {
  %r = fmul fp128 %x, %y
  ret fp128 %r
}

define i128 @divide(i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  ret i128 %r
}

define half @small(half %x) {
  %r = call half @llvm.sqrt.f16(half %x)
  ret half %r
}
