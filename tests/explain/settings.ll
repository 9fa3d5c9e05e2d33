target triple = "riscv64-unknown-linux-gnu"

declare void @other()

define void @settings(ptr %p, ptr %q, i64 %count) "target-features"="+v" {
entry:
  %a = load <4 x i32>, ptr %p
  %b = add <4 x i32> %a, %a
  store <4 x i32> %b, ptr %p
  %c = load <4 x i16>, ptr %q
  %d = mul <4 x i16> %c, %c
  store <4 x i16> %d, ptr %q
  call void @other()
  %e = load <2 x i64>, ptr %p
  %f = add <2 x i64> %e, %e
  store <2 x i64> %f, ptr %p
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr <8 x i8>, ptr %q, i64 %i
  %g = load <8 x i8>, ptr %at
  %h = add <8 x i8> %g, %g
  store <8 x i8> %h, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
