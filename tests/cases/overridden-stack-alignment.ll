; targets: x86_64
; The module's stack alignment holds at a call after a dynamic allocation.

@length = global i64 16

define internal i32 @misalignment() noinline {
  %slot = call ptr @llvm.addressofreturnaddress.p0()
  %address = ptrtoint ptr %slot to i32
  %at.call = add i32 %address, 8
  %low = and i32 %at.call, 31
  ret i32 %low
}

define i32 @main() {
  %length = load volatile i64, ptr @length
  %varying = alloca i8, i64 %length, align 8
  store volatile i8 1, ptr %varying
  %status = call i32 @misalignment()
  ret i32 %status
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 32}
