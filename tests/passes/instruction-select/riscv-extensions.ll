; A narrow value is extended only if its definition has not done so.
target triple = "riscv64-unknown-linux-gnu"

define i1 @known(ptr %p, i32 %x) {
  %loaded = load i32, ptr %p
  %sum = add i32 %x, 1
  %less = icmp ult i32 %loaded, %sum
  ret i1 %less
}

define i1 @unknown(i64 %x, i8 %y) {
  %narrow = trunc i64 %x to i8
  %less = icmp slt i8 %narrow, %y
  ret i1 %less
}

define signext i32 @round_a_loop(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 3
  %bound = load volatile i32, ptr %p
  %more = icmp slt i32 %i, %bound
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}
