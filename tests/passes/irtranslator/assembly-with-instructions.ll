; The error names the function, the construct and the target.
define void @spin() {
  call void asm sideeffect "pause", ""()
  ret void
}
