define i1 @one_word(i32 %x) {
  switch i32 %x, label %no [ i32 9, label %yes i32 13, label %yes i32 32, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}

; These are too far apart.
define i1 @compared(i32 %x) {
  switch i32 %x, label %no [ i32 9, label %yes i32 13, label %yes i32 73, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}
