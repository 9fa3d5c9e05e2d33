; One pointer is stepped after its access and one before. The third is also what is stored.
target triple = "aarch64-unknown-linux-gnu"

define void @copy(ptr %from, ptr %to, ptr %log) {
entry:
  br label %again

again:
  %source = phi ptr [ %from, %entry ], [ %next, %again ]
  %end = phi ptr [ %to, %entry ], [ %below, %again ]
  %entries = phi ptr [ %log, %entry ], [ %more, %again ]
  %value = load i16, ptr %source
  %next = getelementptr i8, ptr %source, i64 2
  %below = getelementptr i8, ptr %end, i64 -2
  store i16 %value, ptr %below
  store ptr %entries, ptr %entries
  %more = getelementptr i8, ptr %entries, i64 8
  %done = icmp eq i16 %value, 0
  br i1 %done, label %leave, label %again

leave:
  ret void
}
