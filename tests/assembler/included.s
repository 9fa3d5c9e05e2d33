/* Read by directives.s. */
	.ascii	"included"; .byte 1
