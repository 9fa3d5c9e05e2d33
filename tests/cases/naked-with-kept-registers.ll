; targets: riscv64
; A naked function saves nothing, whatever its convention keeps.

define internal preserve_mostcc i32 @stack_pointer() naked noinline {
  call void asm sideeffect "mv a0, sp; ret", ""()
  unreachable
}

define i32 @main() {
  %own = call i32 asm sideeffect "mv $0, sp", "=r"()
  %seen = call preserve_mostcc i32 @stack_pointer()
  %differs = icmp ne i32 %own, %seen
  %status = zext i1 %differs to i32
  ret i32 %status
}
