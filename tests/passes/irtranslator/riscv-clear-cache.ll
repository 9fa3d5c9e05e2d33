target triple = "riscv64-unknown-linux-gnu"

define void @publish(ptr %start, ptr %end) {
  call void @llvm.clear_cache(ptr %start, ptr %end)
  ret void
}
