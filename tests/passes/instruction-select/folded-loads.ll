; A load is folded into its only user, but not past a store and not if it is volatile.
define i32 @folds(ptr %p, i64 %i, i32 %x) {
  %q = getelementptr [4 x i32], ptr %p, i64 1, i64 %i
  %y = load i32, ptr %q
  %r = add i32 %y, %x
  ret i32 %r
}

define i32 @past_a_store(ptr %p, ptr %q, i32 %x) {
  %y = load i32, ptr %p
  store i32 0, ptr %q
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @volatile(ptr %p, i32 %x) {
  %y = load volatile i32, ptr %p
  %r = add i32 %x, %y
  ret i32 %r
}

define void @read_modify_write(ptr %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}
