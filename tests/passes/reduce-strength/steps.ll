; flags: -O2 -mtriple=riscv64-unknown-linux-gnu -mattr=+v
; Both halves share one pointer, which also ends the loop.
define void @scalable(ptr %p) {
entry:
  %vscale = call i64 @llvm.vscale()
  %half = shl i64 %vscale, 2
  %step = shl i64 %vscale, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = getelementptr i32, ptr %p, i64 %i
  %second = getelementptr i32, ptr %first, i64 %half
  %x = load <vscale x 4 x i32>, ptr %first
  store <vscale x 4 x i32> %x, ptr %second
  %next = add i64 %i, %step
  %done = icmp eq i64 %next, 4096
  br i1 %done, label %end, label %loop
end:
  ret void
}

; A step of any size gives a pointer, but that could wrap, so the counter keeps its test.
define void @unknown_step(ptr %p, i64 %step, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add i64 %i, %step
  %done = icmp eq i64 %next, %count
  br i1 %done, label %end, label %loop
end:
  ret void
}

; The step changes from round to round.
define void @changing_step(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  %step = load i64, ptr %at
  %next = add i64 %i, %step
  %done = icmp eq i64 %next, 4096
  br i1 %done, label %end, label %loop
end:
  ret void
}
