define void @copied(ptr %code, ptr %p) {
entry:
  br label %dispatch
dispatch:
  %next = load volatile ptr, ptr %code
  indirectbr ptr %next, [label %one, label %two, label %done]
one:
  store i32 1, ptr %p
  br label %dispatch
two:
  store i32 2, ptr %p
  br label %dispatch
done:
  ret void
}

define void @small(ptr %code, ptr %p) optsize {
entry:
  br label %dispatch
dispatch:
  %next = load volatile ptr, ptr %code
  indirectbr ptr %next, [label %one, label %two, label %done]
one:
  store i32 1, ptr %p
  br label %dispatch
two:
  store i32 2, ptr %p
  br label %dispatch
done:
  ret void
}
