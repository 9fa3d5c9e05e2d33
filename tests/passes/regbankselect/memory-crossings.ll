; An access moves to the bank where its value is wanted, unless it is volatile.
define double @load(ptr %p) {
  %bits = load i64, ptr %p
  %r = bitcast i64 %bits to double
  ret double %r
}

define void @store(float %x, ptr %p) {
  %bits = bitcast float %x to i32
  store i32 %bits, ptr %p
  ret void
}

define double @kept(ptr %p) {
  %bits = load volatile i64, ptr %p
  %r = bitcast i64 %bits to double
  ret double %r
}
