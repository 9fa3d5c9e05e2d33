; targets: x86_64 aarch64 riscv64 armv7
; Products of lanes so wide that no vector has lanes of twice their width.

@factors = global [2 x i32] [i32 259, i32 260]

define i32 @main() {
  %counts = load volatile <2 x i32>, ptr @factors, align 4
  %wide = zext <2 x i32> %counts to <2 x i520>
  %x = shl <2 x i520> splat (i520 1), %wide
  %product = call {<2 x i520>, <2 x i1>} @llvm.umul.with.overflow.v2i520(<2 x i520> %x, <2 x i520> %x)
  %overflows = extractvalue {<2 x i520>, <2 x i1>} %product, 1
  %bits = bitcast <2 x i1> %overflows to i2
  %wrong = icmp ne i2 %bits, 2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
