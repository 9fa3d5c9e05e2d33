; targets: x86_64 aarch64 riscv64 armv7
; A strict operation on constants is rounded as the mode is where it stands.

@thirds = global [2 x double] zeroinitializer

; Upwards, then downwards.
define void @in_a_loop(i32 %end) noinline strictfp {
entry:
  br label %loop
loop:
  %mode = phi i32 [ 2, %entry ], [ %next, %loop ]
  call void @llvm.set.rounding(i32 %mode) strictfp
  %third = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %index = sub i32 %mode, 2
  %at = getelementptr double, ptr @thirds, i32 %index
  store double %third, ptr %at
  %next = add i32 %mode, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @in_a_row() noinline strictfp {
  call void @llvm.set.rounding(i32 2) strictfp
  %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store double %up, ptr @thirds
  call void @llvm.set.rounding(i32 3) strictfp
  %down = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store double %down, ptr getelementptr (double, ptr @thirds, i32 1)
  ret void
}

define i1 @are_neighbours() noinline {
  %up = load i64, ptr @thirds
  %down = load i64, ptr getelementptr (double, ptr @thirds, i32 1)
  %distance = sub i64 %up, %down
  %result = icmp eq i64 %distance, 1
  ret i1 %result
}

define i32 @main() strictfp {
  call void @in_a_loop(i32 4) strictfp
  %first = call i1 @are_neighbours() strictfp
  call void @in_a_row() strictfp
  %second = call i1 @are_neighbours() strictfp
  call void @llvm.set.rounding(i32 1) strictfp
  %later = select i1 %second, i32 0, i32 2
  %status = select i1 %first, i32 %later, i32 1
  ret i32 %status
}
