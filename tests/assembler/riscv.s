	.option	norelax
	.globl	f
f:	.cfi_startproc
	addi	sp, sp, -16
	.cfi_def_cfa_offset 16
	.cfi_offset ra, -8
1:	li	a0, 0x12345678
	lui	a1, %hi(external)
	sw	a0, %lo(external)(a1)
2:	auipc	a0, %got_pcrel_hi(external)
	ld	a0, %pcrel_lo(2b)(a0)
	lla	a2, table
	lw	a3, table + 4
	call	external
	tail	external@plt
	beqz	a0, 1b
	bgt	a0, a1, 3f
	jal	1b
	.option	push
	.option	norvc
	nop
	.option	pop
	la	a0, 5
	lla	a0, 0x12345
3:	csrr	a0, fcsr
	fence	iorw, r
	amoadd.w.aq a0, a1, 0(a2)
	.insn	r 0x33, 0, 0x20, a0, a1, a2
	vsetvli	t0, a0, e8, m2, ta, mu
	vmslt.vi v1, v2, 3, v0.t
	ret
	.cfi_endproc

	.p2align 2
	nop
	.p2align 2
	.option	norvc
	ret

	.section .other
	.dword	external - .
	.half	external - elsewhere + 2
