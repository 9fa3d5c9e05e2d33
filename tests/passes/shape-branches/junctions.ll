define i32 @both(i32 %x, ptr %p) {
entry:
  %small = icmp ult i32 %x, 9
  %null = icmp eq ptr %p, null
  %both = select i1 %small, i1 %null, i1 false
  br i1 %both, label %yes, label %done
yes:
  br label %done
done:
  %result = phi i32 [ 1, %yes ], [ %x, %entry ]
  ret i32 %result
}

; Its block wants the truth as a value too, so it stays whole.
define i32 @kept(i32 %x, i32 %y) {
  %small = icmp ult i32 %x, 9
  %large = icmp ugt i32 %y, 9
  %either = or i1 %small, %large
  %count = zext i1 %either to i32
  br i1 %either, label %yes, label %no
yes:
  ret i32 %count
no:
  ret i32 0
}
