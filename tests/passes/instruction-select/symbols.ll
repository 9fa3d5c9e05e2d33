; A symbol that may be in another module goes through the GOT or the PLT.
@near = internal global i32 0
@far = external global i32
@own = internal thread_local(localexec) global i32 0
declare void @g(i32, i32, i32)

define void @f() {
  %a = load i32, ptr @near
  %b = load i32, ptr @far
  %c = load i32, ptr @own
  call void @g(i32 %a, i32 %b, i32 %c)
  ret void
}
