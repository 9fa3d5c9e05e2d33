; targets: x86_64
; A conservative collector spills the registers and scans the stack. The only root is in %rbp.

module asm ".text; holder: pushq %rbp; movq %rsp, %rdi; movl $1234566, %ebp; call collect; popq %rbp; ret"

declare hidden i32 @holder()

define internal i32 @scan(ptr %top) noinline {
entry:
  %bottom = alloca i64
  br label %look
look:
  %at = phi ptr [%bottom, %entry], [%next, %more]
  %inverse = call i64 asm sideeffect "movq ($1), $0; notq $0", "=r,r,~{memory}"(ptr %at)
  %is.root = icmp eq i64 %inverse, -1234567
  br i1 %is.root, label %found, label %more
more:
  %next = getelementptr i64, ptr %at, i64 1
  %is.below = icmp ult ptr %next, %top
  br i1 %is.below, label %look, label %missed
found:
  ret i32 0
missed:
  ret i32 1
}

define hidden i32 @collect(ptr %top) noinline {
  call void @llvm.eh.unwind.init()
  %status = call i32 @scan(ptr %top)
  ret i32 %status
}

define i32 @main() {
  %status = call i32 @holder()
  ret i32 %status
}
