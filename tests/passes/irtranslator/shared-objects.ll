; flags: -O1
declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

define void @one_after_another() {
  %small = alloca [8 x i8], align 16
  %large = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @use(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  call void @use(ptr %large)
  ret void
}

; The first is still live when the loop comes round to the second.
define void @around_a_loop() {
entry:
  %first = alloca [64 x i8]
  %second = alloca [64 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @use(ptr %first)
  br label %loop
}

define void @without_a_start() {
  %first = alloca [64 x i8]
  %second = alloca [64 x i8]
  call void @use(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second)
  ret void
}

define void @returns_twice(ptr %buffer) {
  %first = alloca [64 x i8]
  %second = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @use(ptr %first)
  call i32 @setjmp(ptr %buffer)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second)
  ret void
}
