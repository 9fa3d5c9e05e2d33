target triple = "riscv64-unknown-linux-gnu"

@near = dso_local global [2 x i32] zeroinitializer
@far = external global i32
@general = external thread_local global i32
@initial = external thread_local(initialexec) global i32
@own = dso_local thread_local(localexec) global i32 0

define void @each() {
  store i32 0, ptr getelementptr (i8, ptr @near, i64 4)
  store i32 0, ptr @far
  store i32 0, ptr @general
  store i32 0, ptr @initial
  store i32 0, ptr @own
  ret void
}
