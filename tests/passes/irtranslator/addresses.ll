; Constant offsets from a slot or a symbol need no instruction, and others are added last.
%pair = type { i32, [8 x i16] }
@table = global [4 x %pair] zeroinitializer

define ptr @f(i32 %i) {
  %local = alloca %pair
  %field = getelementptr %pair, ptr %local, i32 0, i32 1, i32 3
  store ptr getelementptr ([4 x %pair], ptr @table, i32 0, i32 2), ptr %field
  %element = getelementptr %pair, ptr @table, i32 %i, i32 1
  ret ptr %element
}
