; One function for each kind of frame. Each calls the one before it, and the first calls `bottom`.

declare void @bottom()
declare void @check_aligned(ptr, i64)

define void @plain() uwtable {
  call void @bottom()
  ret void
}

define void @framed() uwtable "frame-pointer"="all" {
  %object = alloca [40 x i8], align 16
  call void @check_aligned(ptr %object, i64 16)
  call void @plain()
  ret void
}

define void @saving() uwtable {
  call void asm sideeffect "", "~{rbx},~{rbp},~{r12},~{r15}"()
  call void @framed()
  ret void
}

define void @early_exit(i1 %leave) uwtable {
  %object = alloca [24 x i8], align 8
  call void @check_aligned(ptr %object, i64 8)
  br i1 %leave, label %early, label %late
early:
  ret void
late:
  call void @saving()
  ret void
}

define void @realigned() uwtable {
  %object = alloca i32, align 256
  call void @check_aligned(ptr %object, i64 256)
  call void @early_exit(i1 false)
  ret void
}

define void @dynamic(i64 %size) uwtable {
  %object = alloca i8, i64 %size, align 16
  call void @check_aligned(ptr %object, i64 16)
  call void @realigned()
  ret void
}

define preserve_mostcc void @keeping_most() uwtable {
  call void @dynamic(i64 100)
  ret void
}

define void @based(i64 %size) uwtable {
  %object = alloca i32, align 128
  %more = alloca i8, i64 %size, align 64
  call preserve_mostcc void @keeping_most()
  call void asm sideeffect "", "~{rbx}"()
  call void @check_aligned(ptr %object, i64 128)
  call void @check_aligned(ptr %more, i64 64)
  ret void
}

define preserve_allcc void @keeping_all() uwtable {
  call void @based(i64 33)
  ret void
}

define void @probed() uwtable "probe-stack"="inline-asm" {
  %object = alloca [9000 x i8], align 16
  call void @check_aligned(ptr %object, i64 16)
  call preserve_allcc void @keeping_all()
  ret void
}

define void @probed_in_a_loop() uwtable "probe-stack"="inline-asm" {
  %object = alloca [40000 x i8], align 16
  call void @check_aligned(ptr %object, i64 16)
  call void @probed()
  ret void
}

define void @top() uwtable "probe-stack"="inline-asm" {
  %object = alloca [30000 x i8], align 8192
  call void @check_aligned(ptr %object, i64 8192)
  call void @probed_in_a_loop()
  ret void
}
