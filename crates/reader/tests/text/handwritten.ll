; Most things are used before they are defined, and laid out as no printer would. { " (
%outer = type { %pair, [2 x %pair], %0 }
%pair = type <{ i8, i64 }>
%0 = type {}
define hidden cc8 zeroext i8 @"odd name\01"(%pair, i32 %3, ptr byval(%outer) align(16) %"a b")
    unnamed_addr #1 nounwind "b"="inline" #0 #99 section "s}" comdat($"the group") align 32 {
  add i32 %3, u0xFF ; an unnamed result, number 5 }
  %10 = add i32 %5, /* } " */ s0x0F
  br label %"quoted:"
-1.x$: %late.use = add i32 %late, 1 switch i32 %late.use, label %20 [ i32 -1, label %20
                                                                       i32 1, label %"quoted:" ]
"quoted:":
  %late = call i32 @llvm.smax(i32 %10, i32 1)
  %wide = call i64 @llvm.smax(i64 1, i64 2)
      readnone
  call void @sink(ptr @0, <2 x i8> splat (i8 -1), <2 x i8> splat (i8 0)) "k"="v" [ "x"(), "y"(i8 1) ]
  store ptr blockaddress(@"odd name\01", %20), ptr @0, !note !{!"}"}
  store ptr blockaddress(@second, %end), ptr @0
  br label %-1.x$
20: ret i8 300
  %none = phi i8
  unreachable
}
define { i8 } @second() gc "shadow-stack" prefix [1 x i8] c"\90" prologue { i8 } { i8 1 } { br label %end end: ret { i8 } zeroinitializer }
define void @forward(ptr %f, ...) {
  %p = alloca %outer, i64 2, align 64, addrspace(0), !note !7
  %v = va_arg ptr %f, i32
  %r = call i64 @llvm.read_register.i64(metadata !7)
  %x = load atomic volatile i32, ptr %p syncscope("agent") unordered, align 4
  %y = insertvalue %pair poison, i8 1, 0, !note !7
  %z = fneg nnan arcp double 1.0e+10
  %s = select contract afn nsz i1 true, double %z, double +2.5
  %g = getelementptr nusw nuw i8, ptr %p, !note !7
  musttail call void (ptr, ...) %f(ptr %f, ...)
  ret void
  uselistorder ptr %p, { 1, 0 }
}
declare !note !7 void @sink(ptr captures(none) "s"="t", <2 x i8>, <2 x i8> %named) memory(argmem: read)
@0 = addrspace(0) externally_initialized global ptr @5, no_sanitize_address, !note !7 #0
@5 = external global %incomplete
@far = global ptr addrspace(3) @near
@near = internal addrspace(3) constant [4 x i8] c"\\\5Cq\00", align 1, partition "p"
@table = constant [2 x ptr] [ptr blockaddress(@second, %end), ptr dso_local_equivalent @second]
@again = global ptr @far
@unchecked = global ptr no_cfi @second
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @far to i64)) to i32)

@integers = global { i200, i200, i65, i128, i128, i64, i1, i7 } {
  i200 803469022129495137770981046170581301261101496891396417650687, i200 -18446744073709551617,
  i65 zeroinitializer, i128 u0x123456789abcdef0123, i128 s0x10000000000000001,
  i64 18446744073709551615, i1 -1, i7 -64 }
@floats = global <{ half, half, bfloat, bfloat, float, float, float, float, double, double }> <{
  half 0xH3C01, half 6.5504e4, bfloat 0xR3F81, bfloat -2.5, float 0x36A0000000000000, float -0.0,
  float 0x7FF4000000000000, float 0xFFF8000020000000, double 4.9e-324, double 1. }>
@wide.floats = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xKBFFF8000000000000001,
  fp128 0xL0123456789ABCDEF3FFF000000000001, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@lists = global { [2 x i16], [2 x i16], [2 x i8], <2 x float>, [2 x i16], [1 x {}], [2 x i3] } {
  [2 x i16] [i16 1, i16 -2], [2 x i16] [i16 1, i16 undef], [2 x i8] c"\00\00",
  <2 x float> <float 0.0, float -0.0>, [2 x i16] [i16 poison, i16 poison], [1 x {}] [{} {}],
  [2 x i3] [i3 1, i3 2] }

%incomplete = type opaque
attributes #1 = { alignstack=8 "a" uwtable(sync) } attributes #0 = { "b"="inline" "c"="\22" }
$"the group" = comdat largest
uselistorder ptr @far, { 1, 0 }
module asm "one" module asm "two\0A"
!llvm.module.flags = !{ !9,
                        !8 }
!9 = !{i32 1, !"number", i32 -1} !8 = !{i32 5, !"list", !{}}
!7 = distinct !{!"rsp"}
!odd\20name = !{!7}
