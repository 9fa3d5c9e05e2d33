// Constraints, modifiers and clobbers of inline assembly, each checked against plain C.
#define CHECK(condition) if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline)) static

volatile long seven = 7, nine = 9;
long table[4] = {10, 20, 30, 40};
static long counter;
OPAQUE long twice(long x) { return 2 * x; }

#if defined __x86_64__
typedef float four __attribute__((vector_size(16)));

OPAQUE int target(long a, long b) {
  long r, s;
  asm("leaq (%1,%2), %0" : "=r"(r) : "r"(a), "r"(b));
  CHECK(r == a + b);
  asm("mov %1, %0; add %2, %0; add %2, %0" : "=&r"(r) : "r"(a), "r"(b));
  CHECK(r == a + 2 * b);
  asm("mulq %3" : "=a"(r), "=d"(s) : "0"(a << 60), "rm"(b));
  CHECK(r == (long)((unsigned long)(a << 60) * b) && s == 3);
  unsigned __int128 product;
  asm("mulq %2" : "=A"(product) : "a"(a << 60), "r"(b));
  CHECK((long)(product >> 64) == 3);
  asm("add{q %1, %0| %0, %1}" : "+m"(table[1]) : "ir"(5L));
  asm("movq %H1, %0" : "=r"(r) : "o"(table));
  CHECK(r == 25);
  asm("lock; xaddq %0, %1" : "+r"(r), "+m"(counter));
  CHECK(r == 0 && counter == 25);
  unsigned short pair = 0x1234 + a - 7;
  asm("xchgb %b0, %h0" : "+Q"(pair));
  CHECK(pair == 0x3412);
  asm("shlq %b1, %0; addq $%c2, %0; subq $%n2, %0" : "+r"(r) : "c"((int)a), "n"(3));
  CHECK(r == 6);
  char below;
  int same;
  asm("cmpq %3, %2" : "=@ccb"(below), "=@ccz"(same) : "r"(a), "r"(b));
  CHECK(below == 1 && same == 0);
  char from[9] = "assembly", to[9], *source = from, *destination = to;
  long count = b;
  asm volatile("rep movsb" : "+S"(source), "+D"(destination), "+c"(count) : : "memory");
  CHECK(to[7] == 'y' && count == 0 && destination == to + 9);
  four x = {1, 2, 3, a}, y = {b, 1, 1, 1};
  asm("maxps %1, %0" : "+x"(x) : "xm"(y));
  CHECK(x[0] == 9 && x[3] == 7);
  double half = a;
  asm("movq %1, %0" : "=r"(r) : "x"(half));
  asm("movq %1, %0" : "=r"(half) : "r"(r));
  CHECK(r == 0x401c000000000000 && half == 7);
  long double root, scaled;
  asm("fsqrt" : "=t"(root) : "0"((long double)b));
  asm("fscale" : "=t"(scaled) : "0"(root), "u"(2.0L));
  asm("fyl2x" : "=t"(root) : "0"(8.0L), "u"(scaled) : "st(1)");
  CHECK(scaled == 12 && root == 36);
  asm volatile(".intel_syntax noprefix\n lea %V0, [%V1 + 4*%V2 - 1]\n .att_syntax" : "=r"(r) : "r"(a), "r"(b));
  CHECK(r == 42);
#ifndef __AVX512F__ // The emulator for that has no kernel.
  register long number asm("rax") = 39, tenth asm("r10") = a;
  asm volatile("syscall" : "+r"(number) : "r"(tenth) : "rcx", "r11", "memory");
  CHECK(number > 0);
#endif
  unsigned words[4];
  asm("xchg{q} {%%}rbx, %q1; cpuid; xchg{q} {%%}rbx, %q1" : "=a"(words[0]), "=r"(words[1]), "=c"(words[2]), "=d"(words[3]) : "0"(1));
  CHECK(words[3] >> 26 & 1);
  asm("leaq %a1, %0" : "=r"(r) : "p"(&table[2]));
  CHECK(*(long *)r == 30);
  return 0;
}
#define SCRAMBLE "xor %%ebx, %%ebx; xor %%ebp, %%ebp; xor %%r12d, %%r12d; xor %%r15d, %%r15d; pxor %%xmm1, %%xmm1"
#define SCRAMBLED "rbx", "rbp", "r12", "r15", "xmm1"
#define JUMP_IF_ZERO(value, label) "test " value ", " value "; jz " label
#define INCREMENT(value) "inc " value
#define ADDRESS(to, label) "lea " label "(%%rip), " to
#define ADD_ONE "lea 1(%rdi), %rax; ret"

#elif defined __aarch64__
typedef int four __attribute__((vector_size(16)));

OPAQUE int target(long a, long b) {
  long r, s;
  asm("add %0, %1, %2, lsl #1" : "=r"(r) : "r"(a), "r"(b));
  CHECK(r == a + 2 * b);
  asm("mov %w0, %w1; add %0, %0, %2; orr %0, %0, %3" : "=&r"(r) : "r"(a), "I"(4096), "L"(0xff0000L));
  CHECK(r == 0xff1007);
  asm("str %x1, %0" : "=m"(table[0]) : "rZ"(0L));
  CHECK(table[0] == 0);
  int failed;
  asm volatile("1: ldaxr %0, %2; add %0, %0, %3; stlxr %w1, %0, %2; cbnz %w1, 1b" : "=&r"(r), "=&r"(failed), "+Q"(counter) : "r"(b));
  CHECK(r == 9 && counter == 9);
  int lower;
  asm("cmp %1, %2" : "=@cclo"(lower) : "r"(a), "r"(b));
  CHECK(lower == 1);
  four x = {1, 2, 3, a}, y = {b, 1, 1, 1};
  asm("mla %0.4s, %1.4s, %1.s[0]" : "+w"(x) : "x"(y));
  CHECK(x[0] == 82 && x[3] == 16);
  double half = a;
  asm("fadd %d0, %d0, %d0" : "+w"(half));
  CHECK(half == 14);
  register long number asm("x8") = 172, first asm("x0");
  asm volatile("svc #0" : "=r"(first) : "r"(number) : "memory");
  CHECK(first > 0);
  register long scratch asm("x16") = a;
  asm("add x16, x16, #1" : "+r"(scratch));
  CHECK(scratch == 8);
  asm volatile("mrs %0, tpidr_el0; dmb ish; isb; prfm pldl1keep, [%0]; yield" : "=r"(s));
  CHECK(s == (long)__builtin_thread_pointer());
  asm("adrp %0, %1; add %0, %0, :lo12:%1" : "=r"(r) : "S"(&counter));
  CHECK(r == (long)&counter);
  return 0;
}
#define SCRAMBLE "mov x19, 0; mov x28, 0; mov x29, 0; mov x30, 0; movi v8.16b, 0"
#define SCRAMBLED "x19", "x28", "x29", "x30", "v8"
#define JUMP_IF_ZERO(value, label) "cbz " value ", " label
#define INCREMENT(value) "add " value ", " value ", 1"
#define ADDRESS(to, label) "adrp " to ", " label "; add " to ", " to ", :lo12:" label
#define ADD_ONE "add x0, x0, 1; ret"

#elif defined __riscv
OPAQUE int target(long a, long b) {
  long r, s;
  asm("add%i2 %0, %1, %2" : "=r"(r) : "r"(a), "rI"(-3));
  asm("add%i2 %0, %1, %z2" : "=r"(s) : "r"(a), "rJ"(b));
  CHECK(r == 4 && s == 16);
  asm("li %0, 0x123456789; add %0, %0, %1" : "=&r"(r) : "r"(a));
  CHECK(r == 0x123456790);
  asm("sd %z1, %0" : "=m"(table[0]) : "rJ"(0L));
  asm volatile("amoadd.d.aqrl %0, %2, %1" : "=r"(r), "+A"(table[1]) : "r"(b));
  CHECK(table[0] == 0 && r == 20 && table[1] == 29);
  double half = a;
  asm("fadd.d %0, %0, %0; fcvt.l.d %1, %0, rdn" : "+f"(half), "=r"(r));
  CHECK(half == 14 && r == 14);
  register long number asm("a7") = 172, first asm("a0");
  asm volatile("ecall" : "=r"(first) : "r"(number) : "memory");
  CHECK(first > 0);
  register long scratch asm("t6") = a;
  asm("addi t6, t6, 1" : "+r"(scratch));
  CHECK(scratch == 8);
  asm volatile("fence rw, w; csrrwi %1, frm, 2; csrrw %0, frm, %1" : "=r"(r), "=&r"(s));
  CHECK(r == 2 && s == 0);
  asm("lla %0, %1" : "=r"(r) : "S"(&counter));
  CHECK(r == (long)&counter);
  return 0;
}
#define SCRAMBLE "li s0, 0; li s1, 0; li s11, 0; li ra, 0; fmv.d.x fs0, zero"
#define SCRAMBLED "s0", "s1", "s11", "ra", "fs0"
#define JUMP_IF_ZERO(value, label) "beqz " value ", " label
#define INCREMENT(value) "addi " value ", " value ", 1"
#define ADDRESS(to, label) "lla " to ", " label
#define ADD_ONE "addi a0, a0, 1; ret"

#else
OPAQUE int target(long a, long b) {
  long r, s;
  asm("add %0, %1, %2, lsl #1" : "=r"(r) : "r"(a), "r"(b));
  CHECK(r == a + 2 * b);
  asm("movs %0, %1; addne %0, %0, %2; addeq %0, #1" : "=&r"(r) : "r"(a), "I"(0xff00) : "cc");
  CHECK(r == 0xff07);
  unsigned long long wide;
  asm("umull %Q0, %R0, %1, %2" : "=r"(wide) : "r"(a << 28), "r"(b));
  CHECK(wide == 63ULL << 28);
  static unsigned long long shared = 5ULL << 32;
  asm volatile("1: ldrexd %0, %H0, %2; adds %0, %0, #1; strexd %1, %0, %H0, %2; teq %1, #0; bne 1b; dmb ish" : "=&r"(wide), "=&r"(s), "+Q"(shared) : : "cc");
  CHECK(shared == (5ULL << 32) + 1);
  asm("str %1, %0" : "=m"(table[0]) : "r"(a));
  CHECK(table[0] == 7);
  double half = a;
  float third = b;
  asm("vadd.f64 %P0, %P0, %P0; vsqrt.f32 %1, %1" : "+w"(half), "+t"(third));
  CHECK(half == 14 && third == 3);
  register long number asm("r7") = 20, first asm("r0");
  asm volatile("svc #0" : "=r"(first) : "r"(number) : "memory");
  CHECK(first > 0);
  asm("ldr %0, =0x12345678; b 1f; .ltorg; 1:" : "=r"(r));
  CHECK(r == 0x12345678);
  asm volatile("mrc p15, 0, %0, c13, c0, 3" : "=r"(s));
  CHECK(s == (long)__builtin_thread_pointer());
  return 0;
}
#define SCRAMBLE "mov r4, #0; mov r10, #0; mov r11, #0; mov lr, #0; vmov d8, r4, r4"
#define SCRAMBLED "r4", "r10", "r11", "lr", "d8"
#define JUMP_IF_ZERO(value, label) "cmp " value ", #0; beq " label
#define INCREMENT(value) "add " value ", " value ", #1"
#define ADDRESS(to, label) "ldr " to ", 8f; 7: add " to ", pc, " to "; b 9f; 8: .long " label "-7b-8; 9:"
#define ADD_ONE "add r0, r0, #1; bx lr"
#endif

asm(".macro function name, body:vararg\n"
    ".pushsection .text.by_hand, \"ax\", %progbits\n"
    ".p2align 2\n"
    ".type \\name, %function\n"
    "\\name: \\body\n"
    ".endm\n"
    "function in_module, " ADD_ONE "\n"
    ".popsection\n"
    ".globl other_name\n"
    ".set other_name, table");
__attribute__((visibility("hidden"))) long in_module(long);
extern long other_name[4];

__attribute__((naked, noinline)) static long naked(long x) { asm(ADD_ONE); }

// Whatever is live across the statement has to be somewhere else, and the caller's values saved.
OPAQUE long scrambles(long a, double x, int length) {
  volatile char room[length];
  long b = twice(a), c = twice(b), d = twice(c), e = twice(d);
  double y = x * twice(1);
  room[0] = 1;
  asm volatile(SCRAMBLE : : : SCRAMBLED);
  return twice(a) + b + c + d + e + y + room[0];
}

OPAQUE long jumps(long a, long b) {
  long out = 5 * a;
  asm goto(INCREMENT("%0") ";" JUMP_IF_ZERO("%1", "%l[first]") ";" INCREMENT("%0") ";" JUMP_IF_ZERO("%2", "%l[second]")
           : "+&r"(out) : "r"(a), "r"(b) : "cc" : first, second);
  return out + 100;
first:
  return out + 200;
second:
  return out + 300;
}

static inline __attribute__((always_inline)) const int *squares(void) {
  const int *address;
  asm(".pushsection .rodata; .balign 4; .Lsquares%=:\n"
      ".irp n, 1, 2, 3; .if \\n != 2; .long \\n * \\n; .endif; .endr\n"
      ".long 1f - .Lsquares%=; 1: .popsection; .p2align 4\n" ADDRESS("%0", ".Lsquares%=") : "=r"(address));
  return address;
}

// No load of an address may have to reach over the template.
OPAQUE long around_long_template(void) {
  long before = seven;
  asm volatile(".rept 1100; nop; .endr");
  return before + nine;
}

// The barrier that benchmarks put on their values.
OPAQUE long through_barriers(long a) {
  struct { long words[4]; } whole = {{a, 1, 2, 3}};
  double x = a;
  asm volatile("" : "+r,m"(whole), "+r,m"(a), "+m,r"(x) : : "memory");
  return whole.words[0] + whole.words[3] + a + x;
}

int main(void) {
  int failed = target(seven, nine);
  if (failed) return failed;
  long kept[5] = {twice(seven), twice(nine), twice(3), twice(4), twice(5)};
  CHECK(scrambles(seven, 1.5, nine) == 228);
  CHECK(kept[0] + kept[1] + kept[2] + kept[3] + kept[4] == 56);
  CHECK(jumps(seven, nine) == 137 && jumps(seven - 7, nine) == 201 && jumps(seven, nine - 9) == 337);
  CHECK(around_long_template() == 16 && through_barriers(seven) == 24);
  CHECK(squares()[1] == 9 && squares()[2] == 12);
  CHECK(in_module(seven) == 8 && naked(nine) == 10 && other_name[3] == 40);
  return 0;
}
