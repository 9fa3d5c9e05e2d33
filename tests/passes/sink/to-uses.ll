; The address and the comparison go to their users. The sum that a phi takes does not.
define ptr @travels(ptr %p, i32 %x, i1 %first) {
entry:
  %field = getelementptr i8, ptr %p, i64 8
  %after = getelementptr i8, ptr %p, i64 16
  %small = icmp ult i32 %x, 9
  store i32 %x, ptr %after
  br i1 %first, label %write, label %done
write:
  store i32 %x, ptr %field
  br i1 %small, label %again, label %done
again:
  store i32 0, ptr %field
  br label %done
done:
  %result = phi ptr [ %after, %entry ], [ %after, %write ], [ %p, %again ]
  ret ptr %result
}
