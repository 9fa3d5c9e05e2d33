; flags: -mtriple=riscv64-linux-gnu -mattr=+v
; Each operation on each type that a group of vector registers holds.

define <vscale x 1 x i8> @nxv1i8(<vscale x 1 x i8> %x, <vscale x 1 x i8> %y) {
  %add = add <vscale x 1 x i8> %x, %y
  %sub = sub <vscale x 1 x i8> %add, %y
  %and = and <vscale x 1 x i8> %sub, %y
  %or = or <vscale x 1 x i8> %and, %y
  %xor = xor <vscale x 1 x i8> %or, %y
  ret <vscale x 1 x i8> %xor
}

define <vscale x 2 x i8> @nxv2i8(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %add = add <vscale x 2 x i8> %x, %y
  %sub = sub <vscale x 2 x i8> %add, %y
  %and = and <vscale x 2 x i8> %sub, %y
  %or = or <vscale x 2 x i8> %and, %y
  %xor = xor <vscale x 2 x i8> %or, %y
  ret <vscale x 2 x i8> %xor
}

define <vscale x 4 x i8> @nxv4i8(<vscale x 4 x i8> %x, <vscale x 4 x i8> %y) {
  %add = add <vscale x 4 x i8> %x, %y
  %sub = sub <vscale x 4 x i8> %add, %y
  %and = and <vscale x 4 x i8> %sub, %y
  %or = or <vscale x 4 x i8> %and, %y
  %xor = xor <vscale x 4 x i8> %or, %y
  ret <vscale x 4 x i8> %xor
}

define <vscale x 8 x i8> @nxv8i8(<vscale x 8 x i8> %x, <vscale x 8 x i8> %y) {
  %add = add <vscale x 8 x i8> %x, %y
  %sub = sub <vscale x 8 x i8> %add, %y
  %and = and <vscale x 8 x i8> %sub, %y
  %or = or <vscale x 8 x i8> %and, %y
  %xor = xor <vscale x 8 x i8> %or, %y
  ret <vscale x 8 x i8> %xor
}

define <vscale x 16 x i8> @nxv16i8(<vscale x 16 x i8> %x, <vscale x 16 x i8> %y) {
  %add = add <vscale x 16 x i8> %x, %y
  %sub = sub <vscale x 16 x i8> %add, %y
  %and = and <vscale x 16 x i8> %sub, %y
  %or = or <vscale x 16 x i8> %and, %y
  %xor = xor <vscale x 16 x i8> %or, %y
  ret <vscale x 16 x i8> %xor
}

define <vscale x 32 x i8> @nxv32i8(<vscale x 32 x i8> %x, <vscale x 32 x i8> %y) {
  %add = add <vscale x 32 x i8> %x, %y
  %sub = sub <vscale x 32 x i8> %add, %y
  %and = and <vscale x 32 x i8> %sub, %y
  %or = or <vscale x 32 x i8> %and, %y
  %xor = xor <vscale x 32 x i8> %or, %y
  ret <vscale x 32 x i8> %xor
}

define <vscale x 64 x i8> @nxv64i8(<vscale x 64 x i8> %x, <vscale x 64 x i8> %y) {
  %add = add <vscale x 64 x i8> %x, %y
  %sub = sub <vscale x 64 x i8> %add, %y
  %and = and <vscale x 64 x i8> %sub, %y
  %or = or <vscale x 64 x i8> %and, %y
  %xor = xor <vscale x 64 x i8> %or, %y
  ret <vscale x 64 x i8> %xor
}

define <vscale x 1 x i16> @nxv1i16(<vscale x 1 x i16> %x, <vscale x 1 x i16> %y) {
  %add = add <vscale x 1 x i16> %x, %y
  %sub = sub <vscale x 1 x i16> %add, %y
  %and = and <vscale x 1 x i16> %sub, %y
  %or = or <vscale x 1 x i16> %and, %y
  %xor = xor <vscale x 1 x i16> %or, %y
  ret <vscale x 1 x i16> %xor
}

define <vscale x 2 x i16> @nxv2i16(<vscale x 2 x i16> %x, <vscale x 2 x i16> %y) {
  %add = add <vscale x 2 x i16> %x, %y
  %sub = sub <vscale x 2 x i16> %add, %y
  %and = and <vscale x 2 x i16> %sub, %y
  %or = or <vscale x 2 x i16> %and, %y
  %xor = xor <vscale x 2 x i16> %or, %y
  ret <vscale x 2 x i16> %xor
}

define <vscale x 4 x i16> @nxv4i16(<vscale x 4 x i16> %x, <vscale x 4 x i16> %y) {
  %add = add <vscale x 4 x i16> %x, %y
  %sub = sub <vscale x 4 x i16> %add, %y
  %and = and <vscale x 4 x i16> %sub, %y
  %or = or <vscale x 4 x i16> %and, %y
  %xor = xor <vscale x 4 x i16> %or, %y
  ret <vscale x 4 x i16> %xor
}

define <vscale x 8 x i16> @nxv8i16(<vscale x 8 x i16> %x, <vscale x 8 x i16> %y) {
  %add = add <vscale x 8 x i16> %x, %y
  %sub = sub <vscale x 8 x i16> %add, %y
  %and = and <vscale x 8 x i16> %sub, %y
  %or = or <vscale x 8 x i16> %and, %y
  %xor = xor <vscale x 8 x i16> %or, %y
  ret <vscale x 8 x i16> %xor
}

define <vscale x 16 x i16> @nxv16i16(<vscale x 16 x i16> %x, <vscale x 16 x i16> %y) {
  %add = add <vscale x 16 x i16> %x, %y
  %sub = sub <vscale x 16 x i16> %add, %y
  %and = and <vscale x 16 x i16> %sub, %y
  %or = or <vscale x 16 x i16> %and, %y
  %xor = xor <vscale x 16 x i16> %or, %y
  ret <vscale x 16 x i16> %xor
}

define <vscale x 32 x i16> @nxv32i16(<vscale x 32 x i16> %x, <vscale x 32 x i16> %y) {
  %add = add <vscale x 32 x i16> %x, %y
  %sub = sub <vscale x 32 x i16> %add, %y
  %and = and <vscale x 32 x i16> %sub, %y
  %or = or <vscale x 32 x i16> %and, %y
  %xor = xor <vscale x 32 x i16> %or, %y
  ret <vscale x 32 x i16> %xor
}

define <vscale x 1 x i32> @nxv1i32(<vscale x 1 x i32> %x, <vscale x 1 x i32> %y) {
  %add = add <vscale x 1 x i32> %x, %y
  %sub = sub <vscale x 1 x i32> %add, %y
  %and = and <vscale x 1 x i32> %sub, %y
  %or = or <vscale x 1 x i32> %and, %y
  %xor = xor <vscale x 1 x i32> %or, %y
  ret <vscale x 1 x i32> %xor
}

define <vscale x 2 x i32> @nxv2i32(<vscale x 2 x i32> %x, <vscale x 2 x i32> %y) {
  %add = add <vscale x 2 x i32> %x, %y
  %sub = sub <vscale x 2 x i32> %add, %y
  %and = and <vscale x 2 x i32> %sub, %y
  %or = or <vscale x 2 x i32> %and, %y
  %xor = xor <vscale x 2 x i32> %or, %y
  ret <vscale x 2 x i32> %xor
}

define <vscale x 4 x i32> @nxv4i32(<vscale x 4 x i32> %x, <vscale x 4 x i32> %y) {
  %add = add <vscale x 4 x i32> %x, %y
  %sub = sub <vscale x 4 x i32> %add, %y
  %and = and <vscale x 4 x i32> %sub, %y
  %or = or <vscale x 4 x i32> %and, %y
  %xor = xor <vscale x 4 x i32> %or, %y
  ret <vscale x 4 x i32> %xor
}

define <vscale x 8 x i32> @nxv8i32(<vscale x 8 x i32> %x, <vscale x 8 x i32> %y) {
  %add = add <vscale x 8 x i32> %x, %y
  %sub = sub <vscale x 8 x i32> %add, %y
  %and = and <vscale x 8 x i32> %sub, %y
  %or = or <vscale x 8 x i32> %and, %y
  %xor = xor <vscale x 8 x i32> %or, %y
  ret <vscale x 8 x i32> %xor
}

define <vscale x 16 x i32> @nxv16i32(<vscale x 16 x i32> %x, <vscale x 16 x i32> %y) {
  %add = add <vscale x 16 x i32> %x, %y
  %sub = sub <vscale x 16 x i32> %add, %y
  %and = and <vscale x 16 x i32> %sub, %y
  %or = or <vscale x 16 x i32> %and, %y
  %xor = xor <vscale x 16 x i32> %or, %y
  ret <vscale x 16 x i32> %xor
}

define <vscale x 1 x i64> @nxv1i64(<vscale x 1 x i64> %x, <vscale x 1 x i64> %y) {
  %add = add <vscale x 1 x i64> %x, %y
  %sub = sub <vscale x 1 x i64> %add, %y
  %and = and <vscale x 1 x i64> %sub, %y
  %or = or <vscale x 1 x i64> %and, %y
  %xor = xor <vscale x 1 x i64> %or, %y
  ret <vscale x 1 x i64> %xor
}

define <vscale x 2 x i64> @nxv2i64(<vscale x 2 x i64> %x, <vscale x 2 x i64> %y) {
  %add = add <vscale x 2 x i64> %x, %y
  %sub = sub <vscale x 2 x i64> %add, %y
  %and = and <vscale x 2 x i64> %sub, %y
  %or = or <vscale x 2 x i64> %and, %y
  %xor = xor <vscale x 2 x i64> %or, %y
  ret <vscale x 2 x i64> %xor
}

define <vscale x 4 x i64> @nxv4i64(<vscale x 4 x i64> %x, <vscale x 4 x i64> %y) {
  %add = add <vscale x 4 x i64> %x, %y
  %sub = sub <vscale x 4 x i64> %add, %y
  %and = and <vscale x 4 x i64> %sub, %y
  %or = or <vscale x 4 x i64> %and, %y
  %xor = xor <vscale x 4 x i64> %or, %y
  ret <vscale x 4 x i64> %xor
}

define <vscale x 8 x i64> @nxv8i64(<vscale x 8 x i64> %x, <vscale x 8 x i64> %y) {
  %add = add <vscale x 8 x i64> %x, %y
  %sub = sub <vscale x 8 x i64> %add, %y
  %and = and <vscale x 8 x i64> %sub, %y
  %or = or <vscale x 8 x i64> %and, %y
  %xor = xor <vscale x 8 x i64> %or, %y
  ret <vscale x 8 x i64> %xor
}
