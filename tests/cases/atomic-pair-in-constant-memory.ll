; targets: aarch64
; With LSE2 an atomic load of 128 bits writes nothing.

@pair = constant i128 u0x00000000000000050000000000000007, align 16

define internal i128 @sum(ptr %at) noinline "target-features"="+lse2" {
  %relaxed = load atomic i128, ptr %at monotonic, align 16
  %acquired = load atomic i128, ptr %at acquire, align 16
  %ordered = load atomic i128, ptr %at seq_cst, align 16
  %unused = load atomic i128, ptr %at seq_cst, align 16
  %plain = load i128, ptr %at, align 16
  %first = add i128 %relaxed, %acquired
  %second = add i128 %ordered, %plain
  %sum = add i128 %first, %second
  ret i128 %sum
}

define i32 @main() {
  %sum = call i128 @sum(ptr @pair)
  %differs = icmp ne i128 %sum, u0x0000000000000014000000000000001C
  %status = zext i1 %differs to i32
  ret i32 %status
}
