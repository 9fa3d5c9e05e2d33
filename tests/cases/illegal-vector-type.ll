; targets: rvv
; Inline assembly may leave vtype illegal, as a system call does on Linux, and a move of whole
; registers would trap on that.

define <vscale x 2 x i32> @second(<vscale x 2 x i32> %x, <vscale x 2 x i32> %y, ptr %p) noinline {
  %sum = add <vscale x 2 x i32> %x, %y
  store volatile <vscale x 2 x i32> %sum, ptr %p
  call void asm sideeffect "vsetvl zero, $0, $0", "r,~{vl},~{vtype}"(i64 -1)
  ret <vscale x 2 x i32> %y
}

define i32 @main() {
  %p = alloca <vscale x 2 x i32>
  %y = call <vscale x 2 x i32> @second(<vscale x 2 x i32> splat (i32 1), <vscale x 2 x i32> splat (i32 2), ptr %p)
  %lane = extractelement <vscale x 2 x i32> %y, i32 0
  %bad = icmp ne i32 %lane, 2
  %status = zext i1 %bad to i32
  ret i32 %status
}
