; targets: aarch64
; A naked function gets no prologue, so its template returns to an address that is not signed.

define internal i32 @zero() naked noinline "sign-return-address"="all" {
  call void asm sideeffect "mov w0, #0; ret", ""()
  unreachable
}

define i32 @main() {
  %status = call i32 @zero()
  ret i32 %status
}
