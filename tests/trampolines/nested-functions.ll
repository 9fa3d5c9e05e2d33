; A trampoline on the stack passes a static chain, as for Fortran's internal procedures.

define internal i32 @inner(ptr nest %chain, i32 %x) noinline {
  %base = load i32, ptr %chain
  %sum = add i32 %base, %x
  ret i32 %sum
}

define internal i32 @apply(ptr %function, i32 %x) noinline {
  %result = call i32 %function(i32 %x)
  ret i32 %result
}

; On ARMv7 the chain is in the register that an indirect tail call jumps through.
define internal i32 @forward(ptr %function, ptr %chain) noinline {
  %result = tail call i32 %function(ptr nest %chain, i32 3)
  ret i32 %result
}

define i32 @main() {
  %before = alloca i8
  %room = alloca [32 x i8], align 1
  %after = alloca i8
  %base = alloca i32
  store volatile i8 1, ptr %before
  store volatile i8 1, ptr %after
  store i32 40, ptr %base
  call void @llvm.init.trampoline(ptr %room, ptr @inner, ptr %base)
  %function = call ptr @llvm.adjust.trampoline(ptr %room)
  %first = call i32 @apply(ptr %function, i32 2)
  %second = call i32 @forward(ptr @inner, ptr %base)
  %first.ok = icmp eq i32 %first, 42
  %second.ok = icmp eq i32 %second, 43
  %rest = select i1 %second.ok, i32 0, i32 2
  %status = select i1 %first.ok, i32 %rest, i32 1
  ret i32 %status
}
