; Shifts, extensions, masks and indices are part of the instruction that uses them.
target triple = "aarch64-unknown-linux-gnu"

define i64 @operands(i64 %x, i32 %y, ptr %p) {
  %wide = sext i32 %y to i64
  %element = getelementptr i64, ptr %p, i64 %wide
  %loaded = load i64, ptr %element
  %shifted = lshr i64 %x, 7
  %mixed = xor i64 %loaded, %shifted
  %masked = and i64 %mixed, 71777214294589695
  %unsigned = zext i32 %y to i64
  %scaled = shl i64 %unsigned, 2
  %sum = sub i64 %masked, %scaled
  ret i64 %sum
}
