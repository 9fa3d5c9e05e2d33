; targets: armv7
; An index that is multiplied by 2^32 or more adds nothing to an address of 32 bits.
@words = global [8 x i32] zeroinitializer

define void @count(ptr %p, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = shl i32 %i, 18
  %at = getelementptr [65536 x i8], ptr %p, i32 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define ptr @element(ptr %p, i32 %index) noinline {
  %at = getelementptr [4294967296 x i8], ptr %p, i32 %index
  ret ptr %at
}

define i32 @main() {
  call void @count(ptr @words, i32 5)
  %got = load i32, ptr @words
  %count.bad = icmp ne i32 %got, 5
  %at = call ptr @element(ptr @words, i32 3)
  %element.bad = icmp ne ptr %at, @words
  %later = select i1 %element.bad, i32 2, i32 0
  %status = select i1 %count.bad, i32 1, i32 %later
  ret i32 %status
}
