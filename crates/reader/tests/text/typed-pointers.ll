; Text of LLVM 14: types that point to themselves, and constant expressions that later went.
%list = type { %list*, [2 x %tree]*, void (%list)* }
%tree = type { %list, %forest* }
%forest = type { [3 x %tree] }

@a = extern_weak global i32
@b = extern_weak global i32
@root = global %forest zeroinitializer
@spaced = global i8 addrspace(1)* addrspacecast (i8* bitcast (i32* @a to i8*) to i8 addrspace(1)*)
@inner = global %list* getelementptr inbounds (%forest, %forest* @root, i64 0, inrange i32 0, i64 1, i32 0)
@chosen = global i64 select (i1 icmp ult (i32* @a, i32* @b), i64 udiv exact (i64 ptrtoint (i32* @a to i64), i64 3), i64 2)
@compared = global i1 fcmp olt (double fneg (double sitofp (i64 ptrtoint (i32* @a to i64) to double)), double 1.0)
@lane = global i32 extractelement (<2 x i32> <i32 1, i32 2>, i64 ptrtoint (i32* @a to i64))
@lanes = global <2 x i32> insertelement (<2 x i32> <i32 1, i32 2>, i32 3, i64 ptrtoint (i32* @a to i64))
@view = alias i8, bitcast (%forest* @root to i8*)

declare void (i32)* @handler(i32)
declare void @unprototyped(...)

define <vscale x 2 x i8> @calls(void (i32)* (i32)* %lookup, i32 (i32, ...)* (i32)* %find) {
  %direct = call void (i32)* @handler(i32 1)
  %indirect = call void (i32)* %lookup(i32 2)
  %variadic = call i32 (i32, ...)* %find(i32 3)
  %result = call i32 (i32, ...) %variadic(i32 4, i8 5)
  call void bitcast (void (...)* @unprototyped to void (i32)*)(i32 %result)
  ret <vscale x 2 x i8> shufflevector (<vscale x 2 x i8> insertelement (<vscale x 2 x i8> poison, i8 7, i32 0), <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer)
}
