// A plugin for qemu-user 7.2 that counts the instructions which a program executes from each entry
// of its function `loop` until it is back in `main`. qemu reads symbols only if it keeps a log.
//
// Debian ships no header for the interface, so what is used of version 1 is declared here.

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct block;
struct instruction;

size_t qemu_plugin_tb_n_insns(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t index);
const char *qemu_plugin_insn_symbol(const struct instruction *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *);

int qemu_plugin_version = 1;

static uint64_t executed;
static int inside;

static void elsewhere(unsigned cpu, void *length) {
  if (inside) executed += (uintptr_t)length;
}

static void in_loop(unsigned cpu, void *length) {
  inside = 1;
  executed += (uintptr_t)length;
}

static void in_main(unsigned cpu, void *length) { inside = 0; }

static void translated(uint64_t id, struct block *block) {
  const char *name = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
  void (*count)(unsigned, void *) = elsewhere;
  if (name && !strcmp(name, "loop")) count = in_loop;
  if (name && !strcmp(name, "main")) count = in_main;
  qemu_plugin_register_vcpu_tb_exec_cb(block, count, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void *unused) { fprintf(stderr, "%" PRIu64 "\n", executed); }

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}
