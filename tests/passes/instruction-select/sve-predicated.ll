; flags: -O2 -mtriple=aarch64 -mattr=+sve
define void @extend_and_truncate(ptr %to, ptr %from, i64 %i, i64 %n) {
  %active = call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i64(i64 %i, i64 %n)
  %source = getelementptr i16, ptr %from, i64 %i
  %narrow = call <vscale x 4 x i16> @llvm.masked.load.nxv4i16.p0(ptr align 2 %source, <vscale x 4 x i1> %active, <vscale x 4 x i16> poison)
  %wide = sext <vscale x 4 x i16> %narrow to <vscale x 4 x i32>
  %shifted = ashr <vscale x 4 x i32> %wide, splat (i32 11)
  %bytes = trunc <vscale x 4 x i32> %shifted to <vscale x 4 x i8>
  %destination = getelementptr <vscale x 4 x i8>, ptr %to, i64 3
  call void @llvm.masked.store.nxv4i8.p0(<vscale x 4 x i8> %bytes, ptr align 1 %destination, <vscale x 4 x i1> %active)
  ret void
}

define <vscale x 2 x float> @unpacked(<vscale x 2 x float> %x, <vscale x 2 x float> %y) {
  %z = fadd <vscale x 2 x float> %x, %y
  ret <vscale x 2 x float> %z
}

define <vscale x 8 x i16> @merging(<vscale x 8 x i1> %mask, <vscale x 8 x i16> %x, <vscale x 8 x i16> %y) {
  %difference = sub <vscale x 8 x i16> %x, %y
  %z = select <vscale x 8 x i1> %mask, <vscale x 8 x i16> %difference, <vscale x 8 x i16> %x
  ret <vscale x 8 x i16> %z
}

define <2 x i64> @fixed_product(<2 x i64> %x, <2 x i64> %y) {
  %z = mul <2 x i64> %x, %y
  ret <2 x i64> %z
}

define <4 x i32> @fixed_masked_load(ptr %p, <4 x i32> %x) {
  %mask = icmp sgt <4 x i32> %x, zeroinitializer
  %z = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> zeroinitializer)
  ret <4 x i32> %z
}
