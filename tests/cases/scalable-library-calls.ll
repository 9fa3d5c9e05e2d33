; targets: sve rvv
; Functions of libm, first-fault loads and strict comparisons on scalable vectors, each against
; the same operation on scalars.

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define internal i1 @library_agrees() noinline {
entry:
  %steps = call <vscale x 6 x i32> @llvm.stepvector.nxv6i32()
  %whole = sitofp <vscale x 6 x i32> %steps to <vscale x 6 x double>
  %scaled = fmul <vscale x 6 x double> %whole, splat (double 0.75)
  %x = fsub <vscale x 6 x double> %scaled, splat (double 2.5)
  %sines = call <vscale x 6 x double> @llvm.sin.nxv6f64(<vscale x 6 x double> %x)
  %cubes = call <vscale x 6 x double> @llvm.powi.nxv6f64.i32(<vscale x 6 x double> %x, i32 3)
  %raised = call <vscale x 6 x double> @llvm.ldexp.nxv6f64.nxv6i32(<vscale x 6 x double> %x, <vscale x 6 x i32> %steps)
  %parts = call { <vscale x 6 x double>, <vscale x 6 x i32> } @llvm.frexp.nxv6f64.nxv6i32(<vscale x 6 x double> %x)
  %exponents = extractvalue { <vscale x 6 x double>, <vscale x 6 x i32> } %parts, 1
  %nearest = call <vscale x 6 x i64> @llvm.lrint.nxv6i64.nxv6f64(<vscale x 6 x double> %x)
  %rounded = call <vscale x 6 x i64> @llvm.lround.nxv6i64.nxv6f64(<vscale x 6 x double> %x)
  %vscale = call i32 @llvm.vscale.i32()
  %count = mul i32 %vscale, 6
  br label %lane

lane:
  %i = phi i32 [ 0, %entry ], [ %next, %lane ]
  %so_far = phi i1 [ true, %entry ], [ %ok, %lane ]
  %y = extractelement <vscale x 6 x double> %x, i32 %i
  %a = extractelement <vscale x 6 x double> %sines, i32 %i
  %b = extractelement <vscale x 6 x double> %cubes, i32 %i
  %c = extractelement <vscale x 6 x double> %raised, i32 %i
  %d = extractelement <vscale x 6 x i32> %exponents, i32 %i
  %e = extractelement <vscale x 6 x i64> %nearest, i32 %i
  %f = extractelement <vscale x 6 x i64> %rounded, i32 %i
  %sine = call double @llvm.sin.f64(double %y)
  %cube = call double @llvm.powi.f64.i32(double %y, i32 3)
  %power = call double @llvm.ldexp.f64.i32(double %y, i32 %i)
  %part = call { double, i32 } @llvm.frexp.f64.i32(double %y)
  %exponent = extractvalue { double, i32 } %part, 1
  %near = call i64 @llvm.lrint.i64.f64(double %y)
  %round = call i64 @llvm.lround.i64.f64(double %y)
  %a.ok = fcmp oeq double %a, %sine
  %b.ok = fcmp oeq double %b, %cube
  %c.ok = fcmp oeq double %c, %power
  %d.ok = icmp eq i32 %d, %exponent
  %e.ok = icmp eq i64 %e, %near
  %f.ok = icmp eq i64 %f, %round
  %ab = and i1 %a.ok, %b.ok
  %cd = and i1 %c.ok, %d.ok
  %ef = and i1 %e.ok, %f.ok
  %abcd = and i1 %ab, %cd
  %all = and i1 %abcd, %ef
  %ok = and i1 %so_far, %all
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %lane, label %done

done:
  ret i1 %ok
}

; The last three words before an unreadable page hold 7.
define internal i1 @load_stops_at_the_fault() noinline {
  %pages = call ptr @mmap(ptr null, i64 131072, i32 3, i32 34, i32 -1, i64 0)
  %guard = getelementptr i8, ptr %pages, i64 65536
  call i32 @mprotect(ptr %guard, i64 65536, i32 0)
  %start = getelementptr i32, ptr %guard, i64 -3
  store <3 x i32> splat (i32 7), ptr %start, align 4
  %loaded = call { <vscale x 4 x i32>, i32 } @llvm.vp.load.ff.nxv4i32.p0(ptr align 4 %start, <vscale x 4 x i1> splat (i1 true), i32 4)
  %words = extractvalue { <vscale x 4 x i32>, i32 } %loaded, 0
  %length = extractvalue { <vscale x 4 x i32>, i32 } %loaded, 1
  %sum = call i32 @llvm.vp.reduce.add.nxv4i32(i32 0, <vscale x 4 x i32> %words, <vscale x 4 x i1> splat (i1 true), i32 %length)
  %expected = mul i32 %length, 7
  %right = icmp eq i32 %sum, %expected
  %others = sub i32 %length, 1
  %some = icmp ult i32 %others, 3
  %ok = and i1 %right, %some
  ret i1 %ok
}

; With a quiet NaN in the first lane, only the signalling comparison raises an exception.
define internal i1 @comparisons_signal_as_asked(float %nan) noinline strictfp {
  %x = insertelement <vscale x 4 x float> splat (float 1.0), float %nan, i32 0
  call i32 @feclearexcept(i32 31) strictfp
  %less = call <vscale x 4 x i1> @llvm.experimental.constrained.fcmp.nxv4f32(<vscale x 4 x float> %x, <vscale x 4 x float> splat (float 2.0), metadata !"olt", metadata !"fpexcept.strict") strictfp
  %quiet = call i32 @fetestexcept(i32 31) strictfp
  %unequal = call <vscale x 4 x i1> @llvm.experimental.constrained.fcmps.nxv4f32(<vscale x 4 x float> %x, <vscale x 4 x float> splat (float 1.0), metadata !"une", metadata !"fpexcept.strict") strictfp
  %loud = call i32 @fetestexcept(i32 31) strictfp
  %either = xor <vscale x 4 x i1> %less, %unequal
  %opposite = call i1 @llvm.vector.reduce.and.nxv4i1(<vscale x 4 x i1> %either) strictfp
  %first = extractelement <vscale x 4 x i1> %unequal, i32 0
  %was_quiet = icmp eq i32 %quiet, 0
  %was_loud = icmp ne i32 %loud, 0
  %values = and i1 %opposite, %first
  %flags = and i1 %was_quiet, %was_loud
  %ok = and i1 %values, %flags
  ret i1 %ok
}

define i32 @main() {
  %a = call i1 @library_agrees()
  %b = call i1 @load_stops_at_the_fault()
  %c = call i1 @comparisons_signal_as_asked(float 0x7FF8000000000000)
  %third = select i1 %c, i32 0, i32 3
  %second = select i1 %b, i32 %third, i32 2
  %first = select i1 %a, i32 %second, i32 1
  ret i32 %first
}
