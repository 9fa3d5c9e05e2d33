; targets: x86_64
; In a strict function, a shift of integer lanes raises no floating-point exception.

@values = global <4 x i32> <i32 1, i32 3, i32 5, i32 7>
@counts = global <4 x i32> <i32 31, i32 0, i32 1, i32 30>

declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define i32 @main() strictfp {
  ; FE_ALL_EXCEPT
  call i32 @feclearexcept(i32 61) strictfp
  %values = load volatile <4 x i32>, ptr @values
  %counts = load volatile <4 x i32>, ptr @counts
  %shifted = shl <4 x i32> %values, %counts
  store volatile <4 x i32> %shifted, ptr @values
  %raised = call i32 @fetestexcept(i32 61) strictfp
  %lanes = icmp ne <4 x i32> %shifted, <i32 -2147483648, i32 3, i32 10, i32 -1073741824>
  %is.wrong = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %lanes) strictfp
  %has.raised = icmp ne i32 %raised, 0
  %second = select i1 %has.raised, i32 2, i32 0
  %result = select i1 %is.wrong, i32 1, i32 %second
  ret i32 %result
}
