; flags: -mattr=+zba,+zbb,+zbs,+zicond
target triple = "riscv64-unknown-linux-gnu"

define i64 @element(ptr %p, i32 %i) {
  %index = zext i32 %i to i64
  %address = getelementptr i64, ptr %p, i64 %index
  %x = load i64, ptr %address
  ret i64 %x
}

define i64 @bits(i64 %x, i64 %y, i64 %n) {
  %not = xor i64 %y, -1
  %cleared = and i64 %x, %not
  %bit = shl i64 1, %n
  %set = or i64 %cleared, %bit
  %flipped = xor i64 %set, 4294967296
  %rotated = call i64 @llvm.fshl.i64(i64 %flipped, i64 %flipped, i64 8)
  %least = call i64 @llvm.umin.i64(i64 %rotated, i64 %y)
  %zero = icmp eq i64 %n, 0
  %result = select i1 %zero, i64 0, i64 %least
  ret i64 %result
}
