; targets: x86_64 aarch64 riscv64 armv7
; The counter never runs backwards. Where the machine has none it stays at zero.

declare i64 @llvm.readsteadycounter()

define i32 @main() {
  %before = call i64 @llvm.readsteadycounter()
  %after = call i64 @llvm.readsteadycounter()
  %wrong = icmp ult i64 %after, %before
  %status = zext i1 %wrong to i32
  ret i32 %status
}
