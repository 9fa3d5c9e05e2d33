#ifdef FORMULA
	.globl	sum
sum:	leal	-1(%rdi), %eax
	imull	%edi, %eax
	shrl	%eax
	ret
#endif
	.section .note.GNU-stack,"",@progbits
