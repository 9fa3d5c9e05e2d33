; Modules that parse and are not valid. Each follows a line with part of its message.

; error: not defined on every path
define i8 @f(i1 %c) {
  br i1 %c, label %then, label %join
then:
  %x = add i8 1, 1
  br label %join
join:
  ret i8 %x
}

; error: not defined on every path
define i8 @f() {
  br label %end
dead:
  %x = add i8 1, 1
  br label %end
end:
  %y = phi i8 [%x, %0], [%x, %dead]
  ret i8 %y
}

; error: not defined on every path
define i8 @f(ptr %g) personality ptr null {
  %x = invoke i8 %g() to label %join unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  br label %join
join:
  ret i8 %x
}

; error: not defined on every path
define i8 @f(ptr %g) personality ptr null {
  %x = invoke i8 %g() to label %next unwind label %pad
pad:
  %y = phi i8 [%x, %0]
  %e = landingpad { ptr, i32 } cleanup
  unreachable
next:
  ret i8 %x
}

; error: branch to the entry block
define void @f() {
entry:
  br label %entry
}

; error: one entry for each edge
define void @f(i1 %c) {
  br i1 %c, label %join, label %join
join:
  %x = phi i8 [1, %0]
  ret void
}

; error: one entry for each edge
define void @f() {
  br label %next
next:
  %x = phi i8 [1, %next]
  ret void
}

; error: different values for the same predecessor
define void @f(i1 %c) {
  br i1 %c, label %join, label %join
join:
  %x = phi i8 [1, %0], [2, %0]
  ret void
}

; error: a phi must come before
define void @f() {
  br label %next
next:
  fence acquire
  %x = phi i8 [1, %0]
  ret void
}

; error: starts with a landingpad
define void @f() personality ptr null {
  invoke void @f() to label %next unwind label %next
next:
  ret void
}

; error: only be reached by unwinding
define void @f() personality ptr null {
  br label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
}

; error: needs a function with a personality
define void @f() {
  resume i8 0
}

; error: an atomic value has type i24
define void @f(ptr %p) {
  store atomic i24 0, ptr %p seq_cst, align 4
  ret void
}

; error: a smaller aggregate
define void @f(ptr %p) {
  %x = load [100000000 x i8], ptr %p
  ret void
}

; error: followed by a ret
define i8 @f() {
  %x = musttail call i8 @f()
  ret i8 0
}

; error: a musttail call has type
define void @f(ptr %g) {
  musttail call void %g()
  ret void
}

; error: both zeroext and signext
declare void @f(i8 zeroext signext)

; error: stands for memory
declare void @f(i8 byval(i8))

; error: cannot have the type
declare i8 @llvm.ctpop.i8(i8, i8)
define void @f() {
  call i8 @llvm.ctpop.i8(i8 0, i8 0)
  ret void
}

; error: cannot have the type
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i64)
define void @f() {
  call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i64 0)
  ret void
}

; error: cannot have the type
declare i1 @llvm.get.active.lane.mask.i1.i32(i32, i32)
define void @f() {
  call i1 @llvm.get.active.lane.mask.i1.i32(i32 0, i32 0)
  ret void
}

; error: cannot have the type
declare i8 @llvm.ctpop.i8(i8, ...)
define void @f() {
  call i8 (i8, ...) @llvm.ctpop.i8(i8 0, i8 0)
  ret void
}

; error: cannot have the type
declare {} @llvm.arithmetic.fence.s({})
define void @f() {
  call {} @llvm.arithmetic.fence.s({} poison)
  ret void
}

; error: @llvm.vp.bswap.v2i8
declare <2 x i8> @llvm.vp.bswap.v2i8(<2 x i8>, <2 x i1>, i32)
define void @f() {
  call <2 x i8> @llvm.vp.bswap.v2i8(<2 x i8> poison, <2 x i1> poison, i32 2)
  ret void
}

; error: argument 2 of @llvm.abs.i8 must be a constant
define void @f(i1 %b) {
  call i8 @llvm.abs.i8(i8 0, i1 %b)
  ret void
}

; error: out of range
define void @f(<4 x i8> %v) {
  call <2 x i8> @llvm.vector.extract(<4 x i8> %v, i64 4)
  ret void
}

; error: variable arguments
define void @f(ptr %p) {
  call void @llvm.va_start(ptr %p)
  ret void
}

; error: an intrinsic cannot have a body
define void @llvm.mine() {
  ret void
}

; error: an intrinsic has no address
declare void @llvm.trap()
@g = global ptr @llvm.trap

; error: cannot name the entry block
@g = global ptr blockaddress(@f, %entry)
define void @f() {
entry:
  ret void
}

; error: aliases form a cycle
@a = alias i8, ptr @b
@b = alias i8, getelementptr (i8, ptr @a, i64 1)

; error: must point at a definition
@g = external global i8
@a = alias i8, ptr @g

; error: the resolver must be a function
@g = global i8 0
@i = ifunc void (), ptr @g

; error: a common variable must be zero
@g = common global i8 1

; error: a type with a fixed size
@g = global <vscale x 1 x i8> zeroinitializer

; error: an array of { i32, ptr, ptr }
@llvm.global_ctors = appending global [1 x i32] zeroinitializer

; error: funclet exception handling
define void @f() personality ptr null {
  %pad = cleanuppad within none []
  ret void
}

; error: cannot have the type
define void @f(<2 x i32> %sums, <8 x i8> %terms) {
  call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v8i8(<2 x i32> %sums, <8 x i8> %terms)
  ret void
}

; error: is out of range
define void @f(<2 x i8> %sums, <5 x i8> %terms) {
  call <2 x i8> @llvm.vector.partial.reduce.add.v2i8.v5i8(<2 x i8> %sums, <5 x i8> %terms)
  ret void
}

; error: is out of range
define void @f(<2 x i8> %sums, <vscale x 4 x i8> %terms) {
  call <2 x i8> @llvm.vector.partial.reduce.add.v2i8.nxv4i8(<2 x i8> %sums, <vscale x 4 x i8> %terms)
  ret void
}

; error: is out of range
define void @f(<2 x i8> %v, <vscale x 2 x i8> %needles, <2 x i1> %m) {
  call <2 x i1> @llvm.experimental.vector.match.v2i8.nxv2i8(<2 x i8> %v, <vscale x 2 x i8> %needles, <2 x i1> %m)
  ret void
}
