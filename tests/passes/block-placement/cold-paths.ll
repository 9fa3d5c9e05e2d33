declare void @complain() cold

define i32 @rare_goes_last(i32 %x) {
  %bad = icmp ugt i32 %x, 9
  br i1 %bad, label %rare, label %done
rare:
  call void @complain()
  br label %done
done:
  ret i32 0
}

define void @even_stays(i32 %x, ptr %p) {
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %write, label %done
write:
  store i32 %x, ptr %p
  br label %done
done:
  ret void
}
