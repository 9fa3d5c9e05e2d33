; No register of this target holds a scalable vector.
define void @f(ptr %p) {
  %x = load <vscale x 4 x i32>, ptr %p
  store <vscale x 4 x i32> %x, ptr %p
  ret void
}
