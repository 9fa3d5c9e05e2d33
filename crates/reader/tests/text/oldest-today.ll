; What oldest.ll means, in the spelling of today.
%node = type { i32, ptr }
@format = private constant [3 x i8] c"%d\00"
@other = weak alias [3 x i8], ptr @format

declare i32 @printf(ptr, ...)
declare void @copy(ptr byval(%node))

define <4 x ptr> @walk(ptr %k, <4 x ptr> %base, <4 x i32> %offset, ptr %n, ptr %f) {
  %v = load i32, ptr %k, align 4
  %whole = load volatile %node, ptr %n
  %next = getelementptr inbounds %node, ptr %n, i64 0, i32 1
  %again = load ptr, ptr %next
  call i32 (ptr, ...) @printf(ptr getelementptr ([3 x i8], ptr @format, i32 0, i32 0), i32 %v)
  %w = call i32 %f(i32 %1)
  store i32 %w, ptr %k
  call void @copy(ptr byval(%node) %again)
  %p = getelementptr i32, <4 x ptr> %base, <4 x i32> %offset
  ret <4 x ptr> %p
}

define void @indirect(ptr %f) {
  call void (i8, ...) %f(i8 1, i32 2)
  fence syncscope("singlethread") acquire
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"PIC Level", i32 2}
