// Just enough of Linux for a static program with one thread: memory, output, and handlers for
// faults that do not return. Memory starts as zeros and is never used twice.

#include <asm/errno.h>
#include <asm/unistd.h>
#include <elf.h>
#include <stdint.h>

enum { PAGE = 4096, MAPPINGS = 48 << 20, STACK_BOTTOM = 80 << 20, STACK_TOP = REPORT - PAGE };
enum { SIGILL = 4, SIGTRAP = 5, SIGABRT = 6, SIGFPE = 8, SIGSEGV = 11, SIGNALS = 65 };
enum { PROT_WRITE = 2, MAP_FIXED = 0x10, MAP_ANONYMOUS = 0x20, ARCH_SET_FS = 0x1002 };
enum { MSR_STAR = 0xc0000081, MSR_LSTAR = 0xc0000082, MSR_FS_BASE = 0xc0000100, CODE64 = 8 };

extern uint64_t pages[];
extern char system_call[], exceptions[];

static uint64_t heap_start, heap_end, mapped, printed;
static void (*handlers[SIGNALS])(int);

static void copy(uint64_t to, uint64_t from, uint64_t size) {
  uint64_t words = size / 8;
  __asm__ volatile("rep movsq; mov %3, %%rcx; rep movsb"
                   : "+&D"(to), "+&S"(from), "+&c"(words) : "r"(size % 8) : "memory");
}

static void write_msr(uint32_t msr, uint64_t value) {
  __asm__ volatile("wrmsr" : : "c"(msr), "a"(value), "d"(value >> 32));
}

static uint64_t whole_pages(uint64_t size) { return (size + PAGE - 1) & -PAGE; }

// The exchange is Bochs's breakpoint, where rax tells the debugger how much to save.
static _Noreturn void stop(uint32_t status) {
  *(volatile uint32_t *)REPORT = status;
  for (;;) __asm__ volatile("xchg %%bx, %%bx" : : "a"(4 + printed) : "memory");
}

static long protect(uint64_t start, uint64_t size, int protection) {
  if (start % PAGE || start + size > REPORT) return -EINVAL;
  for (uint64_t page = start; page < start + size; page += PAGE) {
    pages[page / PAGE] = page | (protection != 0) | (protection & PROT_WRITE);
    __asm__ volatile("invlpg (%0)" : : "r"(page) : "memory");
  }
  return 0;
}

static long map(uint64_t size, int protection, int flags) {
  if (flags & MAP_FIXED || !(flags & MAP_ANONYMOUS)) stop(UNSUPPORTED);
  uint64_t start = MAPPINGS + mapped;
  if (size > STACK_BOTTOM - start) return -ENOMEM;
  mapped += whole_pages(size);
  protect(start, size, protection);
  return start;
}

static long print(uint64_t text, uint64_t size) {
  if (REPORT + 4 + printed + size > IMAGE) return -ENOSPC;
  copy(REPORT + 4 + printed, text, size);
  printed += size;
  return size;
}

long serve(long number, const uint64_t *argument) {
  switch (number) {
  case __NR_write:
    return print(argument[1], argument[2]);
  case __NR_brk:
    if (argument[0] >= heap_start && argument[0] <= MAPPINGS) heap_end = argument[0];
    return heap_end;
  case __NR_mmap:
    return map(argument[1], argument[2], argument[3]);
  case __NR_mprotect:
    return protect(argument[0], argument[1], argument[2]);
  case __NR_munmap:
    return protect(argument[0], argument[1], 0);
  case __NR_arch_prctl:
    if (argument[0] != ARCH_SET_FS) return -EINVAL;
    write_msr(MSR_FS_BASE, argument[1]);
    return 0;
  case __NR_rt_sigaction:
    if (argument[0] < SIGNALS && argument[1]) handlers[argument[0]] = *(void **)argument[1];
    return 0;
  case __NR_tgkill:
    stop(128 + SIGABRT);
  case __NR_exit:
  case __NR_exit_group:
    stop(argument[0] & 0xff);
  case __NR_clone:
  case __NR_clone3:
  case __NR_vfork:
    stop(UNSUPPORTED);
  default:
    return -ENOSYS;
  }
}

// Bochs 2.7 takes a gather or a scatter to be invalid if its indices are in one of the upper 16
// registers, which the inverted bit V' of EVEX says.
static int has_upper_indices(const uint8_t *instruction) {
  enum { EVEX = 0x62, MAP_0F38 = 2, V_PRIME = 8, GATHER = 0x90, SCATTER = 0xa0 };
  int family = instruction[4] & ~3;
  return instruction[0] == EVEX && (instruction[1] & 3) == MAP_0F38 && !(instruction[3] & V_PRIME) &&
         (family == GATHER || family == SCATTER);
}

// `instruction` is known only for the exceptions that have no error code.
_Noreturn void fault(int vector, const uint8_t *instruction) {
  static const char signals[32] = {[0] = SIGFPE, [3] = SIGTRAP, [6] = SIGILL, [16] = SIGFPE, [19] = SIGFPE};
  int signal = signals[vector] ? signals[vector] : SIGSEGV;
  if (signal == SIGILL && has_upper_indices(instruction)) stop(UNSUPPORTED);
  // The values below 2 are SIG_DFL and SIG_IGN.
  if ((uint64_t)handlers[signal] >= 2) handlers[signal](signal);
  stop(128 + signal);
}

static void catch_exceptions(void) {
  static uint64_t gates[32][2];
  for (int vector = 0; vector < 32; vector++) {
    uint64_t entry = (uint64_t)exceptions + 16 * vector, interrupt_gate = 0x8e;
    gates[vector][0] = (entry & 0xffff) | CODE64 << 16 | interrupt_gate << 40 | entry >> 16 << 48;
  }
  struct __attribute__((packed)) { uint16_t limit; void *base; } table = {sizeof gates - 1, gates};
  __asm__ volatile("lidt %0" : : "m"(table) : "memory");
}

static uint8_t *jump(uint8_t *from, const uint8_t *to) {
  int32_t distance = to - (from + 5);
  *from = 0xe9;
  __builtin_memcpy(from + 1, &distance, 4);
  return from + 5;
}

// Bochs 2.7 gives zero for kshiftlw and kshiftrw by 15. Each becomes a jump to a shift by 14 and
// a shift by 1.
static void mend_mask_shifts(uint8_t *code, uint64_t size) {
  enum { LENGTH = 6, MODRM = 4, COUNT = 5, DIRECTION = 0x02000000, OPCODE = 0x30f9e3c4 };
  static uint8_t detours[1 << 20];
  static uint64_t used;
  for (uint8_t *at = code; at + LENGTH <= code + size; at++) {
    uint32_t opcode;
    __builtin_memcpy(&opcode, at, 4);
    if ((opcode & ~DIRECTION) != OPCODE || at[MODRM] < 0xc0 || at[COUNT] != 15) continue;
    if (used + 3 * LENGTH > sizeof detours) stop(UNSUPPORTED);
    uint8_t *first = detours + used, *second = first + LENGTH;
    copy((uint64_t)first, (uint64_t)at, LENGTH);
    copy((uint64_t)second, (uint64_t)at, LENGTH);
    first[COUNT] = 14;
    second[COUNT] = 1;
    second[MODRM] = (at[MODRM] & ~7) | (at[MODRM] >> 3 & 7);
    used = jump(second + LENGTH, at + LENGTH) - detours;
    jump(at, first);
  }
}

_Noreturn void boot(void) {
  catch_exceptions();
  write_msr(MSR_STAR, (uint64_t)CODE64 << 32);
  write_msr(MSR_LSTAR, (uint64_t)system_call);

  const Elf64_Ehdr *file = (void *)IMAGE;
  const Elf64_Phdr *segments = (void *)(IMAGE + file->e_phoff);
  for (const Elf64_Phdr *segment = segments; segment < segments + file->e_phnum; segment++) {
    if (segment->p_type != PT_LOAD) continue;
    heap_start = heap_end = whole_pages(segment->p_vaddr + segment->p_memsz);
    if (heap_start > MAPPINGS) stop(UNSUPPORTED);
    copy(segment->p_vaddr, IMAGE + segment->p_offset, segment->p_filesz);
    if (segment->p_flags & PF_X) mend_mask_shifts((uint8_t *)segment->p_vaddr, segment->p_filesz);
  }

  // argc, argv, an empty environment and the auxiliary vector. Any bytes do as random ones.
  const uint64_t start[] = {
      1, (uint64_t)"test", 0, 0, AT_PHDR, (uint64_t)segments, AT_PHNUM, file->e_phnum,
      AT_PAGESZ, PAGE, AT_RANDOM, IMAGE, AT_NULL, 0,
  };
  copy(STACK_TOP, (uint64_t)start, sizeof start);
  __asm__ volatile("mov %0, %%rsp; jmp *%1" : : "r"((uint64_t)STACK_TOP), "r"(file->e_entry), "d"(0));
  __builtin_unreachable();
}
