; targets: sve
; Minus zero is below zero, even for lanes that are reduced in a loop.

define i1 @least(i16 %first, i16 %others) noinline {
  %one = insertelement <vscale x 4 x i16> poison, i16 %others, i64 0
  %all = shufflevector <vscale x 4 x i16> %one, <vscale x 4 x i16> poison, <vscale x 4 x i32> zeroinitializer
  %bits = insertelement <vscale x 4 x i16> %all, i16 %first, i64 0
  %zeros = bitcast <vscale x 4 x i16> %bits to <vscale x 4 x bfloat>
  %extreme = call bfloat @llvm.vector.reduce.fminimum.nxv4bf16(<vscale x 4 x bfloat> %zeros)
  %result = bitcast bfloat %extreme to i16
  %wrong = icmp ne i16 %result, %others
  ret i1 %wrong
}

define i1 @greatest(i16 %first, i16 %others) noinline {
  %one = insertelement <vscale x 4 x i16> poison, i16 %others, i64 0
  %all = shufflevector <vscale x 4 x i16> %one, <vscale x 4 x i16> poison, <vscale x 4 x i32> zeroinitializer
  %bits = insertelement <vscale x 4 x i16> %all, i16 %first, i64 0
  %zeros = bitcast <vscale x 4 x i16> %bits to <vscale x 4 x bfloat>
  %extreme = call bfloat @llvm.vector.reduce.fmaximum.nxv4bf16(<vscale x 4 x bfloat> %zeros)
  %result = bitcast bfloat %extreme to i16
  %wrong = icmp ne i16 %result, %others
  ret i1 %wrong
}

define i32 @main() {
  %first = call i1 @least(i16 0, i16 -32768)
  %second = call i1 @greatest(i16 -32768, i16 0)
  %later = select i1 %second, i32 2, i32 0
  %status = select i1 %first, i32 1, i32 %later
  ret i32 %status
}
