; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; The address of the object is computed in t5, which the convention keeps.
define preserve_mostcc void @f() {
  %object = alloca <vscale x 2 x i32>
  store volatile <vscale x 2 x i32> zeroinitializer, ptr %object
  ret void
}
