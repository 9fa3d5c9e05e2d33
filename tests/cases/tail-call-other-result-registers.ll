; targets: x86_64 aarch64 riscv64 armv7
; On x86-64 a third float comes back in xmm2 under fastcc, and in st0 under C's convention.
define internal fastcc { double, double, double } @fast(double %x) noinline {
  %all = insertvalue { double, double, double } { double 1.0, double 2.0, double 0.0 }, double %x, 2
  ret { double, double, double } %all
}

define { double, double, double } @plain(double %x) noinline {
  %all = tail call fastcc { double, double, double } @fast(double %x)
  ret { double, double, double } %all
}

define { float, float, float } @plain_floats(float %x) noinline {
  %all = insertvalue { float, float, float } { float 1.0, float 2.0, float 0.0 }, float %x, 2
  ret { float, float, float } %all
}

define internal fastcc { float, float, float } @fast_floats(float %x) noinline {
  %all = tail call { float, float, float } @plain_floats(float %x)
  ret { float, float, float } %all
}

define i32 @main() {
  %a = call { double, double, double } @plain(double 3.0)
  %third = extractvalue { double, double, double } %a, 2
  %bad_a = fcmp une double %third, 3.0
  %b = call fastcc { float, float, float } @fast_floats(float 5.0)
  %last = extractvalue { float, float, float } %b, 2
  %bad_b = fcmp une float %last, 5.0
  %one = zext i1 %bad_a to i32
  %two = select i1 %bad_b, i32 2, i32 0
  %result = or i32 %one, %two
  ret i32 %result
}
