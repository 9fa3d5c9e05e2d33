; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; The loop has no vsetvli of its own.
define <vscale x 4 x i32> @f(<vscale x 4 x i32> %x, i64 %n) {
entry:
  br label %loop
loop:
  %sum = phi <vscale x 4 x i32> [ %x, %entry ], [ %next, %loop ]
  %left = phi i64 [ %n, %entry ], [ %less, %loop ]
  %next = add <vscale x 4 x i32> %sum, %x
  %less = add i64 %left, -1
  %more = icmp ne i64 %less, 0
  br i1 %more, label %loop, label %done
done:
  ret <vscale x 4 x i32> %next
}
