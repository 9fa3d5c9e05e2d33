; targets: x86_64 aarch64 riscv64 armv7
; Pairs of operations that are one instruction on some targets.

define i32 @shifted(i32 %x, i32 %count) noinline {
  %masked = and i32 %count, 31
  %r = ashr i32 %x, %masked
  ret i32 %r
}

define half @negated_product(half %x, half %y) noinline {
  %product = fmul half %x, %y
  %r = fneg half %product
  ret half %r
}

define i32 @main() {
  %shifted = call i32 @shifted(i32 -256, i32 36)
  %product = call half @negated_product(half 0.0, half 3.0)
  %bits = bitcast half %product to i16
  %first = icmp ne i32 %shifted, -16
  %second = icmp ne i16 %bits, -32768
  %later = select i1 %second, i32 2, i32 0
  %status = select i1 %first, i32 1, i32 %later
  ret i32 %status
}
