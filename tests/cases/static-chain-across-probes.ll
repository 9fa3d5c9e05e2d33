; targets: x86_64
; The loop that probes a large frame keeps the static chain, even if the convention keeps nothing.

define internal preserve_nonecc ptr @chain(ptr nest %chain) noinline "probe-stack"="inline-asm" {
  %large = alloca [40000 x i8]
  store volatile i8 1, ptr %large
  ret ptr %chain
}

define i32 @main() {
  %seen = call preserve_nonecc ptr @chain(ptr nest @main)
  %differs = icmp ne ptr %seen, @main
  %status = zext i1 %differs to i32
  ret i32 %status
}
