; targets: x86_64 aarch64 riscv64 armv7
; A mask that is computed in one function keeps its lanes when it is passed to another.

define i2 @bits2(<2 x i1> %mask) noinline {
  %bits = bitcast <2 x i1> %mask to i2
  ret i2 %bits
}

define i2 @negative2(<2 x i64> %x) noinline {
  %mask = icmp slt <2 x i64> %x, zeroinitializer
  %bits = call i2 @bits2(<2 x i1> %mask)
  ret i2 %bits
}

define i4 @bits4(<4 x i1> %mask) noinline {
  %bits = bitcast <4 x i1> %mask to i4
  ret i4 %bits
}

define i4 @negative4(<4 x i32> %x) noinline {
  %mask = icmp slt <4 x i32> %x, zeroinitializer
  %bits = call i4 @bits4(<4 x i1> %mask)
  ret i4 %bits
}

define i8 @bits8(<8 x i1> %mask) noinline {
  %bits = bitcast <8 x i1> %mask to i8
  ret i8 %bits
}

define i8 @negative8(<8 x i16> %x) noinline {
  %mask = icmp slt <8 x i16> %x, zeroinitializer
  %bits = call i8 @bits8(<8 x i1> %mask)
  ret i8 %bits
}

define i32 @main() {
  %two = call i2 @negative2(<2 x i64> <i64 5, i64 -5>)
  %four = call i4 @negative4(<4 x i32> <i32 -1, i32 0, i32 -7, i32 9>)
  %eight = call i8 @negative8(<8 x i16> <i16 0, i16 -2, i16 -3, i16 4, i16 5, i16 6, i16 -7, i16 8>)
  %ok1 = icmp eq i2 %two, 2
  %ok2 = icmp eq i4 %four, 5
  %ok3 = icmp eq i8 %eight, 70
  %r3 = select i1 %ok3, i32 0, i32 3
  %r2 = select i1 %ok2, i32 %r3, i32 2
  %r1 = select i1 %ok1, i32 %r2, i32 1
  ret i32 %r1
}
