; Only a call whose result is returned as it is becomes a jump.
declare i32 @g(i32)

define i32 @jumps(i32 %x) {
  %r = tail call i32 @g(i32 %x)
  ret i32 %r
}

define i32 @returns_something_else(i32 %x) {
  %r = tail call i32 @g(i32 %x)
  ret i32 %x
}
