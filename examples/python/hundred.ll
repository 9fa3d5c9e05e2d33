; A function of exactly 100 instructions: a loop with loads, stores, arithmetic and branches.

define i64 @digest(ptr %data, i64 %count) {
entry:
  %empty = icmp sle i64 %count, 0
  br i1 %empty, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join3 ]
  %h0 = phi i64 [ 1, %entry ], [ %h4, %join3 ]
  %base = shl i64 %i, 2
  %index0 = add i64 %base, 0
  %p0 = getelementptr i64, ptr %data, i64 %index0
  %x0 = load i64, ptr %p0
  %m0 = mul i64 %x0, 40503
  %high0 = shl i64 %m0, 13
  %low0 = lshr i64 %m0, 7
  %mixed0 = or i64 %high0, %low0
  %y0 = xor i64 %mixed0, %h0
  %bit0 = and i64 %y0, 1
  %clear0 = icmp eq i64 %bit0, 0
  br i1 %clear0, label %even0, label %odd0
even0:
  %narrow0 = trunc i64 %y0 to i32
  %less0 = sub i32 %narrow0, 3
  %wide0 = sext i32 %less0 to i64
  br label %join0
odd0:
  %below0 = icmp ult i64 %y0, %x0
  %most0 = select i1 %below0, i64 %x0, i64 %y0
  store i64 %most0, ptr %p0
  br label %join0
join0:
  %z0 = phi i64 [ %wide0, %even0 ], [ %most0, %odd0 ]
  %scaled0 = mul i64 %h0, 31
  %h1 = add i64 %scaled0, %z0
  %index1 = add i64 %base, 1
  %p1 = getelementptr i64, ptr %data, i64 %index1
  %x1 = load i64, ptr %p1
  %m1 = mul i64 %x1, 69069
  %high1 = shl i64 %m1, 14
  %low1 = lshr i64 %m1, 8
  %mixed1 = or i64 %high1, %low1
  %y1 = xor i64 %mixed1, %h1
  %bit1 = and i64 %y1, 2
  %clear1 = icmp eq i64 %bit1, 0
  br i1 %clear1, label %even1, label %odd1
even1:
  %narrow1 = trunc i64 %y1 to i32
  %less1 = sub i32 %narrow1, 4
  %wide1 = sext i32 %less1 to i64
  br label %join1
odd1:
  %below1 = icmp ult i64 %y1, %x1
  %most1 = select i1 %below1, i64 %x1, i64 %y1
  store i64 %most1, ptr %p1
  br label %join1
join1:
  %z1 = phi i64 [ %wide1, %even1 ], [ %most1, %odd1 ]
  %scaled1 = mul i64 %h1, 31
  %h2 = add i64 %scaled1, %z1
  %index2 = add i64 %base, 2
  %p2 = getelementptr i64, ptr %data, i64 %index2
  %x2 = load i64, ptr %p2
  %m2 = mul i64 %x2, 16807
  %high2 = shl i64 %m2, 15
  %low2 = lshr i64 %m2, 9
  %mixed2 = or i64 %high2, %low2
  %y2 = xor i64 %mixed2, %h2
  %bit2 = and i64 %y2, 4
  %clear2 = icmp eq i64 %bit2, 0
  br i1 %clear2, label %even2, label %odd2
even2:
  %narrow2 = trunc i64 %y2 to i32
  %less2 = sub i32 %narrow2, 5
  %wide2 = sext i32 %less2 to i64
  br label %join2
odd2:
  %below2 = icmp ult i64 %y2, %x2
  %most2 = select i1 %below2, i64 %x2, i64 %y2
  store i64 %most2, ptr %p2
  br label %join2
join2:
  %z2 = phi i64 [ %wide2, %even2 ], [ %most2, %odd2 ]
  %scaled2 = mul i64 %h2, 31
  %h3 = add i64 %scaled2, %z2
  %index3 = add i64 %base, 3
  %p3 = getelementptr i64, ptr %data, i64 %index3
  %x3 = load i64, ptr %p3
  %m3 = mul i64 %x3, 48271
  %high3 = shl i64 %m3, 16
  %low3 = lshr i64 %m3, 10
  %mixed3 = or i64 %high3, %low3
  %y3 = xor i64 %mixed3, %h3
  %bit3 = and i64 %y3, 8
  %clear3 = icmp eq i64 %bit3, 0
  br i1 %clear3, label %even3, label %odd3
even3:
  %narrow3 = trunc i64 %y3 to i32
  %less3 = sub i32 %narrow3, 6
  %wide3 = sext i32 %less3 to i64
  br label %join3
odd3:
  %below3 = icmp ult i64 %y3, %x3
  %most3 = select i1 %below3, i64 %x3, i64 %y3
  store i64 %most3, ptr %p3
  br label %join3
join3:
  %z3 = phi i64 [ %wide3, %even3 ], [ %most3, %odd3 ]
  %scaled3 = mul i64 %h3, 31
  %h4 = add i64 %scaled3, %z3
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  %last = phi i64 [ 0, %entry ], [ %h4, %join3 ]
  %top = lshr i64 %last, 32
  %result = xor i64 %last, %top
  ret i64 %result
}
