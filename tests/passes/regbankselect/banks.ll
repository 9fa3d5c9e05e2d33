; Floats and vectors get the vector bank, and everything else the general one.
define double @f(i32 %n, ptr %p, <4 x i32> %v) {
  store <4 x i32> %v, ptr %p
  %r = sitofp i32 %n to double
  ret double %r
}
