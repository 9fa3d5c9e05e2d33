; targets: sve rvv
; Only the first lane of a first-fault load must be readable, and only if it is on.

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)

define internal i32 @lanes_read(ptr %address, i1 %first) noinline {
  %mask = insertelement <vscale x 4 x i1> splat (i1 true), i1 %first, i32 0
  %loaded = call { <vscale x 4 x i32>, i32 } @llvm.vp.load.ff.nxv4i32.p0(ptr align 4 %address, <vscale x 4 x i1> %mask, i32 4)
  %words = extractvalue { <vscale x 4 x i32>, i32 } %loaded, 0
  %length = extractvalue { <vscale x 4 x i32>, i32 } %loaded, 1
  %sum = call i32 @llvm.vp.reduce.add.nxv4i32(i32 %length, <vscale x 4 x i32> %words, <vscale x 4 x i1> %mask, i32 %length)
  ret i32 %sum
}

@zeros = internal global [4 x i32] zeroinitializer, align 16

define i32 @main() {
  %unreadable = call ptr @mmap(ptr null, i64 65536, i32 0, i32 34, i32 -1, i64 0)
  %one = call i32 @lanes_read(ptr %unreadable, i1 false)
  %four = call i32 @lanes_read(ptr @zeros, i1 true)
  %stopped = icmp eq i32 %one, 1
  %finished = icmp eq i32 %four, 4
  %second = select i1 %finished, i32 0, i32 2
  %status = select i1 %stopped, i32 %second, i32 1
  ret i32 %status
}
