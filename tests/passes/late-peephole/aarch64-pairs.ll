; flags: -regalloc=fast
; Neighbours are joined unless they are volatile, or a store that may overlap stands between them.
target triple = "aarch64-unknown-linux-gnu"

define i64 @joined(ptr %p, i64 %x) {
  %q = getelementptr i64, ptr %p, i64 1
  %high = load i64, ptr %q
  %low = load i64, ptr %p
  store i64 %x, ptr %p
  store i64 %low, ptr %q
  ret i64 %high
}

define i64 @apart(ptr %p, ptr %other, i64 %x) {
  %q = getelementptr i64, ptr %p, i64 1
  %low = load i64, ptr %p
  store i8 0, ptr %other
  %high = load i64, ptr %q
  store volatile i64 %x, ptr %p
  store volatile i64 %low, ptr %q
  ret i64 %high
}
