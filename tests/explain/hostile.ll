@"<!--<script>" = external global i32

define i32 @"</script><img src=x onerror=alert(1)>"(i32 %"</script><img src=y>") {
  %"<img src=z>" = load i32, ptr @"<!--<script>" ; </style><img src=comment>
  %sum = add i32 %"</script><img src=y>", %"<img src=z>"
  ret i32 %sum
}

define void @"\1B[31mred"() {
  ret void
}
