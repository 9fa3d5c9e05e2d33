; targets: x86_64 aarch64 riscv64 armv7
; Lanes come out right from a vector of one constant, from one of many registers, and from half a register.

define i32 @only(i32 %index) noinline {
  %lane = extractelement <1 x i32> <i32 41>, i32 %index
  ret i32 %lane
}

define i32 @far(ptr %p) noinline {
  %x = load <100 x i32>, ptr %p, align 4
  %twice = add <100 x i32> %x, %x
  %a = extractelement <100 x i32> %twice, i32 37
  %b = extractelement <100 x i32> %twice, i32 99
  %difference = sub i32 %b, %a
  ret i32 %difference
}

define float @fused(<2 x float> %x, <2 x float> %y, <2 x float> %z) noinline {
  %sum = call <2 x float> @llvm.fma.v2f32(<2 x float> %x, <2 x float> %y, <2 x float> %z)
  %lane = extractelement <2 x float> %sum, i32 1
  ret float %lane
}

@numbers = global [100 x i32] zeroinitializer

define i32 @main() {
  store i32 3, ptr getelementptr (i32, ptr @numbers, i32 37)
  store i32 50, ptr getelementptr (i32, ptr @numbers, i32 99)
  %only = call i32 @only(i32 0)
  %far = call i32 @far(ptr @numbers)
  %fused = call float @fused(<2 x float> <float 1.0, float 3.0>, <2 x float> <float 2.0, float 5.0>, <2 x float> <float 4.0, float 7.0>)
  %ok1 = icmp eq i32 %only, 41
  %ok2 = icmp eq i32 %far, 94
  %ok3 = fcmp oeq float %fused, 22.0
  %r3 = select i1 %ok3, i32 0, i32 3
  %r2 = select i1 %ok2, i32 %r3, i32 2
  %r1 = select i1 %ok1, i32 %r2, i32 1
  ret i32 %r1
}
