; targets: armv7
declare void @llvm.va_start.p0(ptr)

define i32 @read(i32, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %x1 = va_arg ptr %list, i128
  %bad1 = icmp ne i128 %x1, 3802951800684688204490109616133
  %status1 = select i1 %bad1, i32 1, i32 0
  %x2 = va_arg ptr %list, i32
  %bad2 = icmp ne i32 %x2, 7
  %status2 = select i1 %bad2, i32 2, i32 %status1
  %x3 = va_arg ptr %list, fp128
  %bits3 = bitcast fp128 %x3 to i128
  %bad3 = icmp ne i128 %bits3, u0x40000000000000000000000000000009
  %status3 = select i1 %bad3, i32 3, i32 %status2
  %x4 = va_arg ptr %list, i96
  %bad4 = icmp ne i96 %x4, 1237940039285380274899124235
  %status4 = select i1 %bad4, i32 4, i32 %status3
  %x5 = va_arg ptr %list, <4 x i32>
  %bits5 = bitcast <4 x i32> %x5 to i128
  %bad5 = icmp ne i128 %bits5, 316912650112397582603894390785
  %status5 = select i1 %bad5, i32 5, i32 %status4
  %x6 = va_arg ptr %list, double
  %bits6 = bitcast double %x6 to i64
  %bad6 = icmp ne i64 %bits6, u0x4000000000000000
  %status6 = select i1 %bad6, i32 6, i32 %status5
  %x7 = va_arg ptr %list, i256
  %bad7 = icmp ne i256 %x7, 1809251394333065553493296640760748560207343510400633813116524750123642650637
  %status7 = select i1 %bad7, i32 7, i32 %status6
  %x8 = va_arg ptr %list, i32
  %bad8 = icmp ne i32 %x8, 17
  %status8 = select i1 %bad8, i32 8, i32 %status7
  ret i32 %status8
}

define i32 @main() {
  %status = call i32 (i32, ...) @read(i32 0, i128 3802951800684688204490109616133, i32 7, fp128 0xL00000000000000094000000000000000, i96 1237940039285380274899124235, <4 x i32> <i32 1, i32 2, i32 3, i32 4>, double 2.0, i256 1809251394333065553493296640760748560207343510400633813116524750123642650637, i32 17)
  ret i32 %status
}
