; flags: -O2
; The table leads to a block that follows both an epilogue and the end of the frame. Its endbr64 must
; come after both rules.
declare void @g()

define i32 @f(i32 %x, i1 %q) uwtable {
  switch i32 %x, label %other [ i32 0, label %a
                                i32 1, label %b
                                i32 2, label %c
                                i32 3, label %d
                                i32 4, label %e ]
a:
  br i1 %q, label %call, label %other
call:
  call void @g()
  ret i32 7
b:
  ret i32 1
c:
  ret i32 9
d:
  ret i32 11
e:
  ret i32 12
other:
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
