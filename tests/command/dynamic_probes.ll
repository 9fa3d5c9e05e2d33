; Touches none of its objects, so only probes can meet the guard page.
define void @grow(i32 %length, ptr %out) "probe-stack"="inline-asm" {
  %fixed = alloca [400 x i8], align 8
  store volatile ptr %fixed, ptr %out
  %varying = alloca i8, i32 %length
  store volatile ptr %varying, ptr %out
  ret void
}
