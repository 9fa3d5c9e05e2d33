; Each frame is larger than the stack that probes.c provides, and is not touched by the body.

declare void @use(ptr)

define void @unrolled() "probe-stack"="inline-asm" {
  %object = alloca [16000 x i8]
  call void @use(ptr %object)
  ret void
}

define void @looped() "probe-stack"="inline-asm" {
  %object = alloca [100000 x i8]
  call void @use(ptr %object)
  ret void
}

define void @realigned() "probe-stack"="inline-asm" {
  %object = alloca [20000 x i8], align 16384
  call void @use(ptr %object)
  ret void
}

define void @unprobed() {
  %object = alloca [100000 x i8]
  call void @use(ptr %object)
  ret void
}
