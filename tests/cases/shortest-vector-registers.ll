; targets: sve rvv vlen32
; Sums vectors that live across a call. Nothing here needs the value of vscale.

@words = global <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>

define void @clobber() noinline {
  %old = load volatile <8 x i32>, ptr @words
  %new = add <8 x i32> %old, splat (i32 100)
  store volatile <8 x i32> %new, ptr @words
  ret void
}

define i32 @main() {
  %object = alloca <vscale x 4 x i32>
  %fixed = load volatile <8 x i32>, ptr @words
  %steps = call <vscale x 16 x i32> @llvm.stepvector.nxv16i32()
  store volatile <vscale x 4 x i32> splat (i32 5), ptr %object
  call void @clobber()
  %fives = load volatile <vscale x 4 x i32>, ptr %object
  %a = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %fixed)
  %b = call i32 @llvm.vector.reduce.add.nxv16i32(<vscale x 16 x i32> %steps)
  %c = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %fives)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %lanes = call i32 @llvm.vector.reduce.add.nxv16i32(<vscale x 16 x i32> splat (i32 1))
  %last = sub i32 %lanes, 1
  %square = mul i32 %lanes, %last
  %triangle = lshr i32 %square, 1
  %quarter = lshr i32 %lanes, 2
  %all_fives = mul i32 %quarter, 5
  %scalable = add i32 %triangle, %all_fives
  %expected = add i32 %scalable, 36
  %wrong = icmp ne i32 %sum, %expected
  %status = zext i1 %wrong to i32
  ret i32 %status
}
