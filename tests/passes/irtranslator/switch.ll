; Dense cases share a table, neighbours with one target are a range, and the phi follows the new edges.
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %a  i32 2, label %b  i32 4, label %a  i32 6, label %done
                               i32 1000, label %b  i32 1001, label %b ]
a:
  br label %done
b:
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %a ], [ 2, %b ]
  ret i32 %r
}
