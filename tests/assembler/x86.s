	.globl	f
f:	.cfi_startproc
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register rbp
	.cfi_remember_state
1:	lock; incl (%rdi)
	lock cmpxchgw %dx, %fs:8(%eax)
	cld ; rep ; insb
	rep outsw
	lgdt	8(%rax,%rbx)
	rep stosq
	movzbl	%ah, %ecx
	mov	$0x123456789, %rax
	sal	%eax
	jnz	1b
	jrcxz	1b
	jmp	2f
	.fill	130, 1, 0x90
	.p2align 5
2:	call	external@PLT
	je	external
	mov	external@GOTPCREL(%rip), %rax
	cmpl	$1, table+4(%rip)
	mov	variable@gottpoff(%rip), %rax
	mov	%fs:variable@tpoff, %eax
	shl	$(3f - 2b) & 7, %eax
3:	vaddps	(%rax){1to16}, %zmm1, %zmm2 {%k1} {z}
	fstsw	%ax
	.intel_syntax noprefix
	mov	dword ptr [rbp + 4*rcx - 8], 0x10
	movzx	eax, word ptr table[rip]
	lea	rax, [rip + table + later]
	mov	eax, offset table
	call	qword ptr [rax]
	fsubp	st(1), st
	.cfi_restore_state
	.pushsection .text.aside
	.cfi_startproc
	nop
	.cfi_def_cfa_offset 48
	nop
	.cfi_endproc
	.popsection
	ret
	.cfi_endproc
