; targets: armv7
; The calls name the words one by one, in the places that llc gives them.

define i128 @unpadded(i32, fp128 %x) {
  %bits = bitcast fp128 %x to i128
  ret i128 %bits
}

define i128 @split(double, double, double, double, double, double, double, double, float, i32, i128 %x) {
  ret i128 %x
}

define i32 @main() {
  %got1 = call i128 @unpadded(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  %bad1 = icmp ne i128 %got1, 396140812645108664275442860034
  %status1 = select i1 %bad1, i32 1, i32 0
  %got2 = call i128 @split(double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, double 0.0, float 0.0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9)
  %bad2 = icmp ne i128 %got2, 475368975177819745946991329283
  %status2 = select i1 %bad2, i32 2, i32 %status1
  ret i32 %status2
}
