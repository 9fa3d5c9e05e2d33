; Two comparisons share the flags, and a test of one bit needs none.
target triple = "aarch64-unknown-linux-gnu"

define i32 @conditions(i32 %x, i32 %y) {
entry:
  %bit = and i32 %x, 64
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %choose, label %leave

choose:
  %small = icmp slt i32 %x, %y
  %other = icmp ne i32 %y, -3
  %both = and i1 %small, %other
  %next = add i32 %y, 1
  %chosen = select i1 %both, i32 %x, i32 %next
  ret i32 %chosen

leave:
  ret i32 0
}
