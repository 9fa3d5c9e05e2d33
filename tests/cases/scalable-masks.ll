; targets: sve rvv
; Masks of few lanes in memory, a search for any of several bytes, and a fixed constant inside a
; scalable vector.

; Lane i is set if i is a multiple of three, so the first byte in memory starts 1, 0, 0, 1.
define internal i1 @masks_are_packed(ptr %bytes) noinline {
  %steps = call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()
  %rest = urem <vscale x 4 x i32> %steps, splat (i32 3)
  %mask = icmp eq <vscale x 4 x i32> %rest, zeroinitializer
  store volatile <vscale x 4 x i1> %mask, ptr %bytes
  %first = load volatile i8, ptr %bytes
  %back = load volatile <vscale x 4 x i1>, ptr %bytes
  %changed = xor <vscale x 4 x i1> %mask, %back
  %any = call i1 @llvm.vector.reduce.or.nxv4i1(<vscale x 4 x i1> %changed)
  %low = and i8 %first, 15
  %packed = icmp eq i8 %low, 9
  %ok = select i1 %any, i1 false, i1 %packed
  ret i1 %ok
}

; The needles are 3 and 12, and the mask leaves out the lanes below 4.
define internal i1 @match_finds_the_needle() noinline {
  %steps = call <vscale x 16 x i8> @llvm.stepvector.nxv16i8()
  %early = call <vscale x 16 x i1> @llvm.get.active.lane.mask.nxv16i1.i64(i64 0, i64 4)
  %late = xor <vscale x 16 x i1> %early, splat (i1 true)
  %found = call <vscale x 16 x i1> @llvm.experimental.vector.match.nxv16i8.v2i8(<vscale x 16 x i8> %steps, <2 x i8> <i8 3, i8 12>, <vscale x 16 x i1> %late)
  %lane = call i32 @llvm.experimental.cttz.elts.i32.nxv16i1(<vscale x 16 x i1> %found, i1 false)
  %ok = icmp eq i32 %lane, 12
  ret i1 %ok
}

define internal i1 @a_fixed_part_comes_back() noinline {
  %long = call <vscale x 4 x i32> @llvm.vector.insert.nxv4i32.v4i32(<vscale x 4 x i32> splat (i32 1), <4 x i32> <i32 10, i32 20, i32 30, i32 40>, i64 0)
  %sum = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %long)
  %short = call <2 x i32> @llvm.vector.extract.v2i32.nxv4i32(<vscale x 4 x i32> %long, i64 2)
  %last = extractelement <2 x i32> %short, i32 1
  %vscale = call i32 @llvm.vscale.i32()
  %lanes = shl i32 %vscale, 2
  %expected = add i32 %lanes, 96
  %sum.ok = icmp eq i32 %sum, %expected
  %last.ok = icmp eq i32 %last, 40
  %ok = and i1 %sum.ok, %last.ok
  ret i1 %ok
}

; The object is beyond the reach of one addition of vector lengths.
define internal i1 @far_objects_are_apart() noinline {
  %near = alloca <vscale x 2 x i64>
  %far = alloca [1100 x <vscale x 2 x i64>]
  %end = getelementptr <vscale x 2 x i64>, ptr %far, i64 1099
  store volatile <vscale x 2 x i64> splat (i64 1), ptr %near
  store volatile <vscale x 2 x i64> splat (i64 2), ptr %far
  store volatile <vscale x 2 x i64> splat (i64 4), ptr %end
  %called = call i1 @a_fixed_part_comes_back()
  %a = load volatile <vscale x 2 x i64>, ptr %near
  %b = load volatile <vscale x 2 x i64>, ptr %far
  %c = load volatile <vscale x 2 x i64>, ptr %end
  %ab = add <vscale x 2 x i64> %a, %b
  %abc = add <vscale x 2 x i64> %ab, %c
  %right = icmp eq <vscale x 2 x i64> %abc, splat (i64 7)
  %ok = call i1 @llvm.vector.reduce.and.nxv2i1(<vscale x 2 x i1> %right)
  ret i1 %ok
}

define i32 @main() {
  %bytes = alloca [256 x i8]
  %a = call i1 @masks_are_packed(ptr %bytes)
  %b = call i1 @match_finds_the_needle()
  %c = call i1 @a_fixed_part_comes_back()
  %d = call i1 @far_objects_are_apart()
  %fourth = select i1 %d, i32 0, i32 4
  %third = select i1 %c, i32 %fourth, i32 3
  %second = select i1 %b, i32 %third, i32 2
  %first = select i1 %a, i32 %second, i32 1
  ret i32 %first
}
