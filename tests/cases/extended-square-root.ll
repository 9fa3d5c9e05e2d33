; targets: x86_64
; The root of an `x86_fp80` has all 64 bits of precision.

define x86_fp80 @root(x86_fp80 %x) noinline {
  %r = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %x)
  ret x86_fp80 %r
}

define i32 @main() {
  %root = call x86_fp80 @root(x86_fp80 0xK40008000000000000000)
  %wrong = fcmp une x86_fp80 %root, 0xK3FFFB504F333F9DE6484
  %status = zext i1 %wrong to i32
  ret i32 %status
}
