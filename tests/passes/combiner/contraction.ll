; flags: -O2 -mtriple=aarch64-unknown-linux-gnu
define double @both_allow(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %sum = fsub contract double %z, %product
  ret double %sum
}

define double @only_the_sum_allows(double %x, double %y, double %z) {
  %product = fmul double %x, %y
  %sum = fadd contract double %product, %z
  ret double %sum
}

define double @only_the_product_allows(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %sum = fadd double %product, %z
  ret double %sum
}
