; The data and the symbols that main.c checks. linking.rs supplies the code of the functions.
source_filename = "a \22quoted\22 name.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$shared = comdat any
$"no such symbol" = comdat any
$kept = comdat nodeduplicate

@padded = global { i8, i32, i16, ptr, i8 } { i8 1, i32 -2, i16 3, ptr getelementptr (i8, ptr @numbers, i64 8), i8 5 }
@numbers = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@odd = global [2 x i17] [i17 -1, i17 2]
@wide = global i200 -2
@extended = global [2 x x86_fp80] [x86_fp80 0xK3FFFC000000000000000, x86_fp80 0xKC0008000000000000000]
@bits = global <6 x i3> <i3 1, i3 2, i3 3, i3 4, i3 5, i3 6>
@lanes = global <2 x i24> <i24 66051, i24 263430>
@folded = global i64 ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i32 1, i32 1) to i64)
@integer = global i64 add (i64 ptrtoint (ptr @numbers to i64), i64 4)
@sparse = global { i8, [100000 x i8], i8 } { i8 1, [100000 x i8] zeroinitializer, i8 2 }
@zeros = global [100000000 x i8] zeroinitializer
@common = common global i64 0, align 8
@hello = private unnamed_addr constant [7 x i8] c"he\22l\0A\FF\00"
@BB1_1 = private unnamed_addr constant [2 x i16] [i16 300, i16 0]
@0 = private unnamed_addr constant double 2.5
@"\22quoted\22" = internal global i32 7
@"$odd, (name)" = internal global i32 8
@pointers = constant [5 x ptr] [ptr getelementptr (i8, ptr @hello, i64 1), ptr @BB1_1, ptr @0, ptr @"\22quoted\22", ptr @absent]
@relative = hidden constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @hello to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr getelementptr (i32, ptr @relative, i64 1) to i64)) to i32)]
@labels = constant [2 x ptr] [ptr blockaddress(@choose, %first), ptr blockaddress(@choose, %second)]
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@choose, %second) to i64), i64 ptrtoint (ptr blockaddress(@choose, %first) to i64)) to i32)
@near = dso_local global i32 11
@"\01exact" = weak global i32 12
@absent = extern_weak global i32
@unused = external hidden global i32
@counter = thread_local global i32 20
@own = internal thread_local global [2 x i32] [i32 0, i32 21]
@cleared = thread_local global i64 0
@listed = internal global i32 13, section "list"
@listed_too = internal constant i32 14, section "list"
@quiet = global i32 0, section ".bss.quiet"
@shared = linkonce_odr global ptr @numbers, comdat
@member = weak_odr global i32 15, comdat($"no such symbol")
@kept = global i32 16, comdat
@elsewhere = available_externally global i32 17

@third = alias i32, getelementptr (i32, ptr @numbers, i64 2)
@fourth = weak alias i32, getelementptr (i32, ptr @third, i64 1)
@resolved = ifunc i32 (i32), ptr @resolver

@llvm.used = appending global [2 x ptr] [ptr @listed, ptr @listed_too], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr @shared },
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]

declare void @early()
declare void @late()
declare void @last()

define dso_local i32 @choose(i32 %index) {
  unreachable
first:
  unreachable
second:
  unreachable
}

define linkonce_odr i32 @choose_shared(i32 %index) comdat($shared) {
  unreachable
}

define internal ptr @resolver() {
  unreachable
}

define i32 @sum() {
  unreachable
}

define void @framed(ptr %callback) {
  unreachable
}

define void @empty() {
  unreachable
}
