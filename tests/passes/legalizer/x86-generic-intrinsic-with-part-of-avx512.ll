; flags: -mcpu=knl
; A Xeon Phi lacks VL, BW and DQ, so a generic intrinsic on 512 bits is done in halves by AVX2.
declare <64 x i8> @llvm.umax.v64i8(<64 x i8>, <64 x i8>)

define void @greatest(ptr %p, ptr %q) {
  %x = load <64 x i8>, ptr %p
  %y = load <64 x i8>, ptr %q
  %r = call <64 x i8> @llvm.umax.v64i8(<64 x i8> %x, <64 x i8> %y)
  store <64 x i8> %r, ptr %p
  ret void
}
