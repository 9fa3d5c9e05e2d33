declare double @sqrt(double)

define double @in_place(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}

define double @called(double %x) {
  %root = call double @sqrt(double %x) nobuiltin
  ret double %root
}
