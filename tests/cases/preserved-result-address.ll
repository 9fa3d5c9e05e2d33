; targets: x86_64 aarch64 riscv64 armv7
; Under preserve_mostcc, a result that goes through memory disturbs no register that the caller keeps.

@kept = global i32 1

define preserve_mostcc i512 @implicit() noinline {
  ret i512 5
}

define preserve_mostcc void @explicit(ptr sret(i64) %result) noinline {
  store i64 7, ptr %result
  ret void
}

define i32 @across_implicit() noinline {
  %value = load volatile i32, ptr @kept
  %unused = call preserve_mostcc i512 @implicit()
  ret i32 %value
}

define i32 @across_explicit() noinline {
  %result = alloca i64
  %value = load volatile i32, ptr @kept
  call preserve_mostcc void @explicit(ptr sret(i64) %result)
  ret i32 %value
}

define i32 @main() {
  %first = call i32 @across_implicit()
  %second = call i32 @across_explicit()
  %first.bad = icmp ne i32 %first, 1
  %second.bad = icmp ne i32 %second, 1
  %later = select i1 %second.bad, i32 2, i32 0
  %status = select i1 %first.bad, i32 1, i32 %later
  ret i32 %status
}
