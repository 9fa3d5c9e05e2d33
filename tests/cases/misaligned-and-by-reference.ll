; targets: x86_64 riscv64
; Misaligned scalars keep their value and their sign, and wide arguments arrive whole wherever the
; registers run out.

@bytes = global [32 x i8] zeroinitializer, align 8

define i256 @wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i256 %x, i128 %split, i256 %y) noinline {
  %pair = zext i128 %split to i256
  %sum = add i256 %x, %pair
  %all = sub i256 %sum, %y
  ret i256 %all
}

define i32 @overwrite(ptr byval([3 x i32]) align 4 %copy) noinline {
  %old = load i32, ptr %copy
  store volatile i32 0, ptr %copy
  ret i32 %old
}

define i32 @main() {
  %odd = getelementptr i8, ptr @bytes, i64 1
  store volatile i64 -81985529216486896, ptr %odd, align 1
  %quad = load volatile i64, ptr %odd, align 1
  %ok1 = icmp eq i64 %quad, -81985529216486896
  %top = getelementptr i8, ptr @bytes, i64 5
  %word = load volatile i32, ptr %top, align 1
  %signed = sext i32 %word to i64
  %ok2 = icmp eq i64 %signed, -19088744
  %even = getelementptr i8, ptr @bytes, i64 10
  store volatile double -2.5, ptr %even, align 2
  %float = load volatile double, ptr %even, align 2
  %ok3 = fcmp oeq double %float, -2.5
  %last = getelementptr i8, ptr @bytes, i64 7
  %short = load volatile i16, ptr %last, align 1
  %ok4 = icmp eq i16 %short, -292

  %result = call i256 @wide(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i256 -1, i128 -1, i256 -2)
  %ok5 = icmp eq i256 %result, 340282366920938463463374607431768211456
  %first = call i32 @overwrite(ptr byval([3 x i32]) align 4 @bytes)
  %second = call i32 @overwrite(ptr byval([3 x i32]) align 4 @bytes)
  %ok6 = icmp eq i32 %first, %second

  %r6 = select i1 %ok6, i32 0, i32 6
  %r5 = select i1 %ok5, i32 %r6, i32 5
  %r4 = select i1 %ok4, i32 %r5, i32 4
  %r3 = select i1 %ok3, i32 %r4, i32 3
  %r2 = select i1 %ok2, i32 %r3, i32 2
  %r1 = select i1 %ok1, i32 %r2, i32 1
  ret i32 %r1
}
