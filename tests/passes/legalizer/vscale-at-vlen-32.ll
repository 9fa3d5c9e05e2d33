; flags: -mtriple=riscv64-linux-gnu -mattr=+zve32x
define i64 @f() {
  %vscale = call i64 @llvm.vscale.i64()
  ret i64 %vscale
}

declare i64 @llvm.vscale.i64()
