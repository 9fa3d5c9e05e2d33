define i32 @folded(ptr %base, i64 %index, i32 %x) {
  %address = getelementptr i32, ptr %base, i64 %index
  %loaded = load i32, ptr %address
  %sum = add i32 %loaded, %x
  ret i32 %sum
}

define void @odd(ptr %p, ptr %q, ptr %r) {
  %a = load <3 x i7>, ptr %p
  %b = mul <3 x i7> %a, %a
  store <3 x i7> %b, ptr %p
  %c = load <16 x i32>, ptr %q
  %d = add <16 x i32> %c, %c
  store <16 x i32> %d, ptr %q
  %e = load i128, ptr %r
  %f = udiv i128 %e, 1000000007
  %g = sdiv i128 %f, %e
  store i128 %g, ptr %r
  ret void
}

define i32 @one_line(i32 %x) { %y = add i32 %x, 1 ret i32 %y }
