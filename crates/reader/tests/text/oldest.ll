; Text from before LLVM 3.6, in which only a pointer's type says what it points to.
deplibs = []
%link = type %node*
%node = type { i32, %link }
@format = private constant [3 x i8] c"%d\00"
@other = alias weak [3 x i8]* @format

declare i32 @printf(i8*, ...)
declare void @copy(%node* byval)

define <4 x i32*> @walk(i32* %k, <4 x i32*> %base, <4 x i32> %offset, %link %n, i32 (i32)* %f) {
  %v = load i32* %k, align 4, !range !1
  %whole = load volatile %link %n
  %next = getelementptr inbounds %link %n, i64 0, i32 1
  %again = load %link* %next
  call i32 (i8*, ...)* @printf(i8* getelementptr ([3 x i8]* @format, i32 0, i32 0), i32 %v)
  %w = call i32 (i32)* %f(i32 %1)
  store i32 %w, i32* %k
  call void @copy(%node* byval %again)
  %p = getelementptr <4 x i32*> %base, <4 x i32> %offset
  ret <4 x i32*> %p
}

define void @indirect(void (i8, ...)* %f) {
  call void (i8, ...)* %f(i8 1, i32 2)
  fence singlethread acquire
  ret void
}

!llvm.module.flags = !{!0}
!0 = metadata !{i32 1, metadata !"PIC Level", i32 2}
!1 = metadata !{i32 0, i32 9}
