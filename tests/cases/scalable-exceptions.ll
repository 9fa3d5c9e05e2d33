; targets: sve rvv
; An exception passes through a frame with scalable objects, and is caught in a function that
; keeps its caller's vector registers.

@_ZTIi = external constant ptr

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define internal <vscale x 4 x i32> @throws(<vscale x 4 x i32> %x) noinline {
  %slot = alloca [3 x <vscale x 4 x i32>]
  store volatile <vscale x 4 x i32> %x, ptr %slot
  %a = add <vscale x 4 x i32> %x, splat (i32 1)
  %b = mul <vscale x 4 x i32> %x, %a
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  %c = xor <vscale x 4 x i32> %a, %b
  store volatile <vscale x 4 x i32> %c, ptr %slot
  store i32 5, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  ret <vscale x 4 x i32> %c
}

define internal <vscale x 4 x i32> @catches(<vscale x 4 x i32> %x) noinline personality ptr @__gxx_personality_v0 {
  %doubled = add <vscale x 4 x i32> %x, %x
  %y = invoke <vscale x 4 x i32> @throws(<vscale x 4 x i32> %x) to label %returned unwind label %pad
returned:
  ret <vscale x 4 x i32> %y
pad:
  %pair = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %pair, 0
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %object
  call void @__cxa_end_catch()
  %first = insertelement <vscale x 4 x i32> poison, i32 %value, i64 0
  %all = shufflevector <vscale x 4 x i32> %first, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %sum = add <vscale x 4 x i32> %doubled, %all
  ret <vscale x 4 x i32> %sum
}

define i32 @main() {
  %steps = call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()
  %twice = shl <vscale x 4 x i32> %steps, splat (i32 1)
  %expected = add <vscale x 4 x i32> %twice, splat (i32 5)
  %actual = call <vscale x 4 x i32> @catches(<vscale x 4 x i32> %steps)
  %wrong = icmp ne <vscale x 4 x i32> %actual, %expected
  %any = call i1 @llvm.vector.reduce.or.nxv4i1(<vscale x 4 x i1> %wrong)
  %status = zext i1 %any to i32
  ret i32 %status
}
