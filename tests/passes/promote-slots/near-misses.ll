declare void @keep(ptr)

define i8 @stay_in_memory(i32 %n) {
  %escapes = alloca i32
  %overlaps = alloca i32
  %volatile = alloca i32
  store i32 %n, ptr %escapes
  store i32 %n, ptr %overlaps
  store volatile i32 %n, ptr %volatile
  call void @keep(ptr %escapes)
  %low = load i8, ptr %overlaps
  ret i8 %low
}

define i32 @exempt(i32 %n) noinline optnone {
  %object = alloca i32
  store i32 %n, ptr %object
  %result = load i32, ptr %object
  ret i32 %result
}
