	.syntax	unified
	.globl	f
	.type	f, %function
f:	.fnstart
	.save	{r4-r6, r11, lr}
	push	{r4-r6, r11, lr}
	.setfp	r11, sp, #12
	add	r11, sp, #12
	.vsave	{d9-d10}
	vpush	{q4}
	.pad	#16
1:	sub	sp, #16
	movw	r0, :lower16:table
	movt	r0, #:upper16:(external - (2f + 8))
2:	ldr	r1, =external
	vldr	d0, 3f
	adr	r2, 1b
	it	ne
	addsne	r0, r1, #-4
	ldrd	r0, [r2], #8
	blne	external
	beq	1b
	vadd.u32 q0, q1
	fsqrtd	d0, d1
	fadds	s0, s1, s2
	strbt	r1, [r2], #1
	pkhtb	r0, r1, r2, asr #32
	ssat	r0, #8, r1, asr #32
	vld1.32	{d0-d3}, [r0:128]!
	pop	{r4-r6, r11, pc}
3:	.word	external(GOT_PREL) + (3b - 2b), 0
	.ltorg
	.fnend

	.section .other
	.p2align 2
	.byte	1
	.align
	.word	2
