; targets: x86_64 aarch64
; Loads and stores of 128 bits that only a compare-and-exchange makes atomic.

@cell = global i128 0, align 16

define i32 @main() "target-features"="+cx16" {
  store atomic i128 u0xF1E2D3C4B5A697881122334455667788, ptr @cell seq_cst, align 16
  %plain = load volatile i128, ptr @cell
  %bad1 = icmp ne i128 %plain, u0xF1E2D3C4B5A697881122334455667788
  %atomic = load atomic i128, ptr @cell seq_cst, align 16
  %bad2 = icmp ne i128 %atomic, %plain
  %status2 = select i1 %bad2, i32 2, i32 0
  %status1 = select i1 %bad1, i32 1, i32 %status2
  ret i32 %status1
}
