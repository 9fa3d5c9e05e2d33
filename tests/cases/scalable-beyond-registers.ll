; targets: sve rvv
; Operations that depend on the positions of lanes, on scalable vectors that must be split.

define i64 @sum_of_steps() noinline {
  %steps = call <vscale x 32 x i64> @llvm.stepvector()
  %sum = call i64 @llvm.vector.reduce.add(<vscale x 32 x i64> %steps)
  ret i64 %sum
}

; The first lane at or beyond `%end`.
define i64 @first_inactive(i64 %end) noinline {
  %active = call <vscale x 128 x i1> @llvm.get.active.lane.mask(i64 0, i64 %end)
  %inactive = xor <vscale x 128 x i1> %active, splat (i1 true)
  %first = call i64 @llvm.experimental.cttz.elts(<vscale x 128 x i1> %inactive, i1 false)
  ret i64 %first
}

; The `%index`th odd number.
define i64 @packed(i64 %index) noinline {
  %steps = call <vscale x 32 x i64> @llvm.stepvector()
  %is.odd = trunc <vscale x 32 x i64> %steps to <vscale x 32 x i1>
  %odd = call <vscale x 32 x i64> @llvm.experimental.vector.compress(<vscale x 32 x i64> %steps, <vscale x 32 x i1> %is.odd, <vscale x 32 x i64> poison)
  %lane = extractelement <vscale x 32 x i64> %odd, i64 %index
  ret i64 %lane
}

define i32 @length(i64 %wanted) noinline {
  %length = call i32 @llvm.experimental.get.vector.length(i64 %wanted, i32 128, i1 true)
  ret i32 %length
}

define i32 @main() {
  %vscale = call i64 @llvm.vscale()
  %lanes = mul i64 %vscale, 32
  %last = sub i64 %lanes, 1
  %twice = mul i64 %lanes, %last
  %triangle = lshr i64 %twice, 1
  %sum = call i64 @sum_of_steps()
  %bad1 = icmp ne i64 %sum, %triangle

  %early = call i64 @first_inactive(i64 3)
  %bad2 = icmp ne i64 %early, 3
  %far = mul i64 %last, 4
  %late = call i64 @first_inactive(i64 %far)
  %bad3 = icmp ne i64 %late, %far

  %index = lshr i64 %last, 1
  %odd = call i64 @packed(i64 %index)
  %bad4 = icmp ne i64 %odd, %last

  %short = call i32 @length(i64 5)
  %bad5 = icmp ne i32 %short, 5
  %long = call i32 @length(i64 1000000)
  %long.wide = zext i32 %long to i64
  %all = mul i64 %vscale, 128
  %bad6 = icmp ne i64 %long.wide, %all

  %status6 = select i1 %bad6, i32 6, i32 0
  %status5 = select i1 %bad5, i32 5, i32 %status6
  %status4 = select i1 %bad4, i32 4, i32 %status5
  %status3 = select i1 %bad3, i32 3, i32 %status4
  %status2 = select i1 %bad2, i32 2, i32 %status3
  %status1 = select i1 %bad1, i32 1, i32 %status2
  ret i32 %status1
}
