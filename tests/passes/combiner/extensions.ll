; Two casts become one, except a zero extension of a sign extension.
define void @f(i8 %x, ptr %out) {
  %signed = sext i8 %x to i32
  %shorter = trunc i32 %signed to i16
  %kept = zext i32 %signed to i64
  store volatile i16 %shorter, ptr %out
  store volatile i64 %kept, ptr %out
  ret void
}
