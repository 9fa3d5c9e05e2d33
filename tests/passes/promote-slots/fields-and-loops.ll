define i32 @counted(i32 %n) {
  %pair = alloca { i32, i32 }
  %step = getelementptr i8, ptr %pair, i64 4
  store i32 0, ptr %pair
  store i32 %n, ptr %step
  br label %loop
loop:
  %sum = load i32, ptr %pair
  %by = load i32, ptr %step
  %next = add i32 %sum, %by
  store i32 %next, ptr %pair
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  %result = load i32, ptr %pair
  ret i32 %result
}

define i32 @through_a_pointer(i32 %n) {
  %object = alloca i32
  %pointer = alloca ptr
  store ptr %object, ptr %pointer
  %address = load ptr, ptr %pointer
  store i32 %n, ptr %address
  %result = load i32, ptr %object
  ret i32 %result
}
