; targets: x86_64 aarch64 riscv64 armv7
; Copies and fills of unknown size that may not call the library, or that it has no function for.

@buffer = global [16 x i8] zeroinitializer, align 8
@letters = constant [16 x i8] c"abcdefghijklmnop", align 8
@zero = global i32 0

@copied = constant [16 x i8] c"cdefgfghijklmnop"
@filled = constant [16 x i8] c"axxxefghijklmnop"
@moved.up = constant [16 x i8] c"abcdabcdefghijkl"
@moved.down = constant [16 x i8] c"efghijklmnopmnop"
@words = constant [16 x i8] c"abcdzzzzzzzzmnop"
@pattern = constant [16 x i8] c"ABCdABChABClmnop"

declare void @exit(i32)
declare void @llvm.memcpy.inline.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.inline.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr, ptr, i32, i32)
declare void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr, ptr, i32, i32)
declare void @llvm.memset.element.unordered.atomic.p0.i32(ptr, i8, i32, i32)
declare void @llvm.experimental.memset.pattern.p0.i24.i32(ptr, i24, i32, i1)

define internal void @expect(ptr %wanted, i32 %number) noinline {
  %have = load volatile i128, ptr @buffer, align 1
  %want = load i128, ptr %wanted, align 1
  %same = icmp eq i128 %have, %want
  br i1 %same, label %next, label %fail
fail:
  call void @exit(i32 %number)
  unreachable
next:
  call void @llvm.memcpy.inline.p0.p0.i32(ptr @buffer, ptr @letters, i32 16, i1 false)
  ret void
}

define i32 @main() {
  %zero = load volatile i32, ptr @zero
  %three = add i32 %zero, 3
  %five = add i32 %zero, 5
  %eight = add i32 %zero, 8
  %twelve = add i32 %zero, 12
  %sixteen = add i32 %zero, 16
  %second = getelementptr i8, ptr @buffer, i32 1
  %fifth = getelementptr i8, ptr @buffer, i32 4
  %c = getelementptr i8, ptr @letters, i32 2

  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 8 @buffer, ptr align 8 @letters, i32 %sixteen, i32 8)
  call void @llvm.memset.inline.p0.i32(ptr @buffer, i8 0, i32 %zero, i1 false)
  call void @expect(ptr @letters, i32 1)
  call void @llvm.memcpy.inline.p0.p0.i32(ptr @buffer, ptr %c, i32 %five, i1 false)
  call void @expect(ptr @copied, i32 2)
  call void @llvm.memset.inline.p0.i32(ptr %second, i8 120, i32 %three, i1 true)
  call void @expect(ptr @filled, i32 3)
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 4 %fifth, ptr align 4 @buffer, i32 %twelve, i32 2)
  call void @expect(ptr @moved.up, i32 4)
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 4 @buffer, ptr align 4 %fifth, i32 %twelve, i32 4)
  call void @expect(ptr @moved.down, i32 5)
  call void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 4 %fifth, i8 122, i32 %eight, i32 4)
  call void @expect(ptr @words, i32 6)
  call void @llvm.experimental.memset.pattern.p0.i24.i32(ptr @buffer, i24 u0x434241, i32 %three, i1 false)
  call void @expect(ptr @pattern, i32 7)
  ret i32 0
}
