; targets: x86_64 aarch64
; A guaranteed tail call stays a jump once the optimiser has merged the returns, as it does in GHC's
; code. Real calls would overflow the stack.

@steps = global i32 0

define tailcc void @count(i32 %left) noinline {
entry:
  %steps = load i32, ptr @steps
  %more = add i32 %steps, 1
  store i32 %more, ptr @steps
  %done = icmp eq i32 %left, 0
  br i1 %done, label %return, label %again
again:
  %less = sub i32 %left, 1
  tail call tailcc void @pass(i32 %less)
  br label %return
return:
  ret void
}

; No path is left to its return.
define tailcc void @pass(i32 %left) noinline {
entry:
  tail call tailcc void @count(i32 %left)
  br label %exit
exit:
  br label %return
return:
  ret void
}

define i32 @main() {
  call tailcc void @count(i32 5000000)
  %steps = load i32, ptr @steps
  %wrong = icmp ne i32 %steps, 5000001
  %status = zext i1 %wrong to i32
  ret i32 %status
}
