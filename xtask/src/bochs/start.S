// Takes the processor from reset to 64-bit mode, and enters the kernel from the program.
// Everything runs in ring 0, with interrupts off.

#define ROM 0xf0000
#define CODE64 0x08
#define DATA 0x10
#define CODE32 0x18
#define EFER 0xc0000080

        .section .reset, "ax"
        .code16
        ljmp $ROM >> 4, $0

        .section .start, "ax"
start:  lgdtl %cs:gdt_pointer - start
        mov $0x11, %eax                 // protection on, caches on
        mov %eax, %cr0
        ljmpl $CODE32, $protected

        .code32
protected:
        mov $DATA, %eax
        mov %eax, %ds
        mov %eax, %es
        mov %eax, %ss

        // Bochs gives out its memory in the order of first use, but reads the image into one run
        // of it. Using the image first, and in order, makes the two agree.
        mov $IMAGE, %esi
1:      mov (%esi), %eax
        add $4096, %esi
        cmp $MEMORY, %esi
        jb 1b

        // Every page but the first is mapped to itself.
        mov $1, %ecx
1:      imul $4096, %ecx, %eax
        or $3, %eax
        mov %eax, pages(, %ecx, 8)
        inc %ecx
        cmp $MEMORY / 4096, %ecx
        jb 1b
        xor %ecx, %ecx
1:      imul $4096, %ecx, %eax
        add $pages + 3, %eax
        mov %eax, directory(, %ecx, 8)
        inc %ecx
        cmp $MEMORY / 4096 / 512, %ecx
        jb 1b
        movl $directory + 3, directories
        movl $directories + 3, root
        mov $root, %eax
        mov %eax, %cr3

        mov $0x40620, %eax              // OSXSAVE, OSXMMEXCPT, OSFXSR, PAE
        mov %eax, %cr4
        mov $EFER, %ecx
        mov $0x101, %eax                // long mode, syscall
        xor %edx, %edx
        wrmsr
        mov $0x80010033, %eax           // paging, write protection, native x87 errors
        mov %eax, %cr0
        ljmp $CODE64, $long_mode

        .code64
long_mode:
        mov $stack_top, %esp
        xor %ecx, %ecx
        mov $0xe7, %eax                 // x87, SSE, AVX and the three parts of AVX-512
        xor %edx, %edx
        xsetbv
        fninit
        call boot

// Passes the registers to `serve` as an array, in the order of a system call's arguments.
        .globl system_call
system_call:
        mov %rsp, program_stack
        mov $stack_top, %esp
        .irp register, r11, rcx, r9, r8, r10, rdx, rsi, rdi
        push %\register
        .endr
        mov %rax, %rdi
        mov %rsp, %rsi
        call serve
        .irp register, rdi, rsi, rdx, r10, r8, r9, rcx
        pop %\register
        .endr
        popf
        mov program_stack, %rsp
        jmp *%rcx

// An entry every 16 bytes. None returns, so they may overwrite the red zone.
        .balign 16
        .globl exceptions
exceptions:
        .set vector, 0
        .rept 32
        mov $vector, %edi
        pop %rsi
        and $-16, %rsp
        call fault
        .balign 16
        .set vector, vector + 1
        .endr

// The descriptors are marked as accessed, since a ROM cannot be written.
gdt:    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff, 0x00cf9b000000ffff
gdt_pointer:
        .word gdt_pointer - gdt - 1
        .long gdt

        .bss
        .balign 4096
        .globl pages
pages:  .skip MEMORY / 4096 * 8
directory:
        .skip 4096
directories:
        .skip 4096
root:   .skip 4096
        .skip 4096
stack_top:
program_stack:
        .skip 8

        .section .note.GNU-stack, "", @progbits
