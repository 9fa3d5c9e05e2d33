; targets: x86_64 aarch64 riscv64 armv7
; What a poison truth promises of its upper bits must not reach a result that does not depend on it.
define i64 @either(i64 %x) noinline {
  %large = icmp ugt i64 %x, 1
  %bit = trunc nuw i64 %x to i1
  %either = select i1 %large, i1 true, i1 %bit
  %number = zext i1 %either to i64
  ret i64 %number
}

define i32 @main() {
  %got = call i64 @either(i64 6)
  %bad = icmp ne i64 %got, 1
  %result = zext i1 %bad to i32
  ret i32 %result
}
