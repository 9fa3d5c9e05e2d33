; A byte is exchanged within its aligned word.
target triple = "riscv64-unknown-linux-gnu"

define i8 @exchange(ptr %p, i8 %expected, i8 %new) {
  %pair = cmpxchg ptr %p, i8 %expected, i8 %new seq_cst seq_cst
  %old = extractvalue { i8, i1 } %pair, 0
  ret i8 %old
}
