; What C does not produce.
target datalayout = "e-m:e-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64"
module asm ".globl marker"

$group = comdat nodeduplicate

@0 = private unnamed_addr constant <{ i8, i32 }> <{ i8 1, i32 2 }>
@slot = linkonce_odr thread_local(initialexec) global [4 x i32] zeroinitializer, comdat($group)
@inside = global ptr getelementptr inbounds inrange(-4, 4) ([4 x i32], ptr @slot, i32 0, i32 2)
@quad = global fp128 0xL00000000000000014000800000000000, code_model "large"
@maybe = extern_weak hidden global i8
@other = protected alias i8, getelementptr (i8, ptr @0, i32 1)
@chosen = ifunc void (), ptr @resolve

declare i32 @personality(...)
declare { i8, [2 x i64] } @may_throw(ptr byval(i64), i8 signext)

define ptr @resolve() prefix i32 7 {
  ret ptr blockaddress(@labelled, %target)
}

define void @labelled() {
  br label %target
target:
  ret void
}

define fastcc i64 @unwinding(i128 range(i128 0, 10) %n, ptr initializes((0, 4)) %p)
    cold alignstack(32) vscale_range(2, 16) "key"="value" personality ptr @personality {
  %r = invoke { i8, [2 x i64] } @may_throw(ptr byval(i64) %p, i8 signext -1) [ "kcfi"(i32 5) ]
      to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
done:
  %v = extractvalue { i8, [2 x i64] } %r, 1, 1
  ret i64 %v
}

define i32 @backwards() {
  br label %first
second:
  %sum = add i32 %one, 1
  ret i32 %sum
dead:
  %self = add i32 %self, 1
  br label %second
first:
  %one = freeze i32 poison
  br label %second
}

define void @flags(i32 %a, float %x, ptr %p) {
  %1 = add nuw i32 %a, 1
  %2 = ashr exact i32 %a, 1
  %3 = or disjoint i32 %a, 1
  %4 = trunc nsw i32 %a to i8
  %5 = zext nneg i32 %a to i64
  %6 = icmp samesign ult i32 %a, 3
  %7 = frem reassoc ninf float %x, %x
  %8 = getelementptr inbounds i8, ptr %p, i32 %a
  %9 = tail call fast float @llvm.sqrt.f32(float %x)
  ret void
}

define void @atomics(ptr %p) {
  %1 = cmpxchg weak volatile ptr %p, i16 0, i16 1 syncscope("singlethread") acq_rel monotonic, align 8
  %2 = atomicrmw umin ptr %p, i64 1 release
  store atomic i8 0, ptr %p seq_cst, align 1
  fence acquire
  ret void
}

define <3 x i32> @vectors(<4 x i32> %v, <vscale x 4 x i32> %s, ptr %p, float %x) strictfp {
  %1 = add <vscale x 4 x i32> %s, splat (i32 3)
  %2 = shufflevector <4 x i32> %v, <4 x i32> %v, <3 x i32> <i32 7, i32 poison, i32 0>
  %3 = getelementptr { i8, i32 }, ptr %p, <4 x i32> %v, i32 1
  %4 = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x,
      metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  %5 = alloca target("riscv.vector.tuple", <vscale x 4 x i8>, 3)
  callbr void asm sideeffect "", "!i"() to label %6 [label %6]
6:
  ret <3 x i32> %2
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"ilp32"}
