; flags: -mtriple=riscv64-linux-gnu
; The load goes through t6, so the prologue that saves it stays in front.
@wanted = internal global i32 0

declare void @slow()

define preserve_mostcc void @check() {
entry:
  %wanted = load i32, ptr @wanted
  %is_wanted = icmp ne i32 %wanted, 0
  br i1 %is_wanted, label %call, label %done
call:
  call void @slow()
  br label %done
done:
  ret void
}
