; targets: x86_64 aarch64 riscv64
; Distances of 64 bits between labels, and from data to another section, also in inline assembly.
@labels = internal constant [2 x i64] [i64 0, i64 sub (i64 ptrtoint (ptr blockaddress(@pick, %second) to i64), i64 ptrtoint (ptr blockaddress(@pick, %first) to i64))]
@one = internal global i64 1
@to_one = internal constant i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @to_one to i64))
@by_template = external hidden global i64

define internal i1 @pick(i64 %index) noinline {
  %entry = getelementptr i64, ptr @labels, i64 %index
  %distance = load volatile i64, ptr %entry
  %target = getelementptr i8, ptr blockaddress(@pick, %first), i64 %distance
  indirectbr ptr %target, [label %first, label %second]
first:
  ret i1 false
second:
  ret i1 true
}

define internal i1 @leads_to_one(ptr %field) noinline {
  %distance = load volatile i64, ptr %field
  %start = ptrtoint ptr %field to i64
  %end = add i64 %start, %distance
  %same = icmp eq i64 %end, ptrtoint (ptr @one to i64)
  ret i1 %same
}

define i32 @main() {
  call void asm sideeffect ".pushsection .rodata; .balign 8; by_template: .quad ${0:c} - .; .popsection", "i"(ptr @one)
  %one = load volatile i64, ptr @one
  %a = call i1 @pick(i64 %one)
  %b = call i1 @leads_to_one(ptr @to_one)
  %c = call i1 @leads_to_one(ptr @by_template)
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
