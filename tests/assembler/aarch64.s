	.globl	f
f:	.cfi_startproc
	stp	fp, lr, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset w30, -8
counter	.req	x9
1:	mov	counter, -2
	mov	w1, 0x55555555
	add	x0, sp, counter, lsl 2
	cmp	x0, 1, lsl 12
	adrp	x0, table + 8
	ldr	q1, [x0, :lo12:table + 16]
	adrp	x0, :got:external
	ldr	x0, [x0, #:got_lo12:external]
	add	x0, x0, :tprel_hi12:variable
	movk	x0, :abs_g1_nc:external
	adr	x1, 1b
	ldr	x2, =0x123456789abc
	add	x0, x0, #(2f - 1b) / 11 - 1
	.inst	0xd503201f
	cbz	w0, 1b
	tbnz	w0, 3, 2f
2:	bl	external
	b.eq	external
	ld1	{v0.16b-v3.16b}, [x0], 64
	mrs	x0, cntvct_el0
	dc	zva, x0
	tlbi	vmalle1is
	tlbi	vale1is, x3
	tlbi	ipas2e1, x3
	at	s1e1r, x4
	sysl	x3, 1, c2, c3, 4
	msr	SPSel, #1
	msr	pan, 0
	msr	HCR_EL2, x1
	mrs	x2, sp_el0
	mrs	x2, pmevcntr30_el0
	mrs	x2, dbgwcr3_el1
	ssbb
	ptrue	p0.s, vl4
	ld1w	z0.s, p0/z, [x0]
	incw	x0
	movz	x0, :abs_g1_s:-0x12345
	movk	x0, :abs_g0_nc:-0x12345
	movz	x0, :abs_g2_s:0x123456789
	movz	x0, :abs_g0_s:external
	ldr	x0, [x1, :lo12:0x238]
d	.req	x3
Sum	.req	x4
	mov	d, v0.d[1]
	add	sum, SUM, d
	.unreq	d
	.unreq	Sum
7:	b	7b
	.if	. - 7b != 4
	.error	"not reached"
	.endif
	.rept	(. - 7b) / 2
	nop
	.endr
	.p2align 5
	ret
	.cfi_endproc
