; Weights follow a switch through its search, and a cold call marks its block.
declare void @rare() cold

define i32 @f(i1 %c, i32 %x) {
  br i1 %c, label %odd, label %choose, !prof !0
odd:
  call void @rare()
  br i1 %c, label %choose, label %a, !prof !2
choose:
  switch i32 %x, label %other [
    i32 1, label %a
    i32 2, label %b
    i32 3, label %a
    i32 5, label %b
    i32 900, label %a
    i32 901, label %a
  ], !prof !1
a:
  ret i32 1
b:
  ret i32 2
other:
  ret i32 3
}

!0 = !{!"branch_weights", !"expected", i32 1, i32 -2}
!1 = !{!"branch_weights", i32 8, i32 10, i32 200, i32 30, i32 400, i32 5000, i32 60000}
!2 = !{!"unknown", !"pass"}
