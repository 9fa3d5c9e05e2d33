/* What all targets share. This comes before each target's own file. */
	.data
	.globl	table
	.type	table, %object
table:	.byte	1, -1, 'a', '\n', 0x7f, 0b101, 017, (1 + 2) * 3, 1 << 2 + 1, 7 & ~2 | 8, 3 > 2, !0
	.short	0x1234, end - table, later
	.long	end - table, (end - table) / 4, external + 8, table - ., 2f - 1f
1:	.quad	-1, 0xfedcba9876543210
2:	.octa	0x0102030405060708090a0b0c0d0e0f10
	.ascii	"a;b#c\"\x41\101", "//"
	.asciz	"z"
	.float	1.5, -2e3
	.double	0.1
	.uleb128 300, end - table
	.sleb128 -129
	.balign	8, 0xaa
	.p2align 6, 0, 3
	.fill	3, 2, 0x0102
	.skip	3, 9
	.zero	4f - 3f
3:	.long	5
4:	.org	table + 200, 0xee
end:	.size	table, . - table
	.set	later, 77

	.macro	pairs first, second=7, rest:vararg
	.byte	\first, \second
	.ifnb	\rest
	pairs	\rest
	.endif
	.endm
	.macro	named name:req, value
entry_\name\()_\@:
	.if	\value > 2
	.byte	1
	.exitm
	.elseif	\value == 2
	.byte	2
	.else
	.byte	3
	.endif
	.byte	4
	.endm

	.section .rodata
	pairs	1 2, 3 + 1, 5, 6
	pairs	second=1, first=2
	named	a, 3
	named	b, 2
	named	c, 1
	count = 0
	.rept	3
	.byte	count
	count = count + 2
	.endr
	.irp	x, 1, 2
	.irpc	y, 34
	.byte	\x\y
	.endr
	.endr
	.ifdef	table
	.ifc	a, a
	.byte	8
	.endif
	.endif
	.ifndef	table
	.error	"not reached"
	.endif
	.pushsection .other, "aw", %progbits
	.long	table + 4
	.section .data
	.byte	9
	.previous
	.byte	10
	.popsection
	.byte	11

	.weak	feeble
	.hidden	feeble
feeble:	.byte	12
	.globl	alias
	.set	alias, table + 2
	.comm	shared, 24, 8
	.local	private
	.comm	private, 12, 4
	.symver	feeble, feeble@V1
	.text

	.pushsection .rodata
	.incbin	"Cargo.toml", 3, 20
	.include "tests/assembler/included.s"
	.popsection

	.pushsection .other
	.set	own_feeble, feeble
	.long	own_feeble
	.weakref optional, only_weakly_named
	.weakref needed, also_named
	.weakref unused, never_named
	.long	optional, needed, also_named
	.popsection

	.pushsection .other
vectors:
	.p2align 2
	.irp	place, 8, 16, 24, 32, 40, 48
	.byte	\place
	.org	vectors + \place, 0xee
	.endr
	.irp	place, 56, 64, 72, 80, 88
	.byte	\place
	.skip	\place - (. - vectors)
	.endr
	.popsection

	.pushsection .other
8:	.byte	1
	.subsection 1
9:	.byte	9b - 8b
	.subsection 0
	.short	9b - 8b
	.popsection

	.pushsection .other
	.macro	first_only
	.irp	each, 21, 22
	.byte	\each
	.exitm
	.endr
	.byte	23
	.endm
	first_only
	.rept	2
	.byte	24
	.exitm
	.endr
	.popsection
