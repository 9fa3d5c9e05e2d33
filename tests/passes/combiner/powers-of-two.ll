; Only positive powers of two become shifts and masks.
define void @f(i32 %x, ptr %out) {
  %product = mul i32 8, %x
  %quotient = sdiv i32 %x, 4
  %remainder = urem i32 %x, 16
  %kept = sdiv i32 %x, -2147483648
  store volatile i32 %product, ptr %out
  store volatile i32 %quotient, ptr %out
  store volatile i32 %remainder, ptr %out
  store volatile i32 %kept, ptr %out
  ret void
}
