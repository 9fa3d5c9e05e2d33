; Prints a greeting and the sum of a vector of seven lanes, which no register holds.

@format = private constant [34 x i8] c"Hello from Lanewright: sum is %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @sum_of_squares(<7 x i32> %lanes) {
  %squares = mul <7 x i32> %lanes, %lanes
  %sum = call i32 @llvm.vector.reduce.add(<7 x i32> %squares)
  ret i32 %sum
}

define i32 @main() {
  %sum = call i32 @sum_of_squares(<7 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
