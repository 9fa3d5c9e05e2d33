//! What a module asks about where its code and data may lie, and about how it may be entered.

use crate::{SYSTEMS, Scratch};

/// The arrays put `last` and all that the C library has gigabytes away from the code.
const HUGE: &str = r#"
#include <stdio.h>
char first[3ul << 30];
static char second[2ul << 30];
static int last[20000] = {0};
static const char *const names[] = {"zero", "one", "two"};
static double scale(int kind, double x) {
  switch (kind) { case 0: return x * 1.25; case 1: return x + 2.5; case 2: return -x;
                  case 3: return x / 3; case 4: return x - 7.5; default: return 0; }
}
int main(int count, char **arguments) {
  volatile char *ends[] = {first + sizeof first - count, second + sizeof second - count};
  *ends[0] = 3, *ends[1] = 4, ((volatile int *)last)[count] = 5;
  return printf("%d %s %g\n", *ends[0] + *ends[1] + last[1], names[count], scale(count, *ends[0])) < 0;
}
"#;

/// Neither `marked` nor `alias` is large by its own size, but both lie beyond `first`.
const NAMED: &str = r#"
#include <stdio.h>
char first[3ul << 30], second[1 << 20];
extern volatile char alias __attribute__((alias("second")));
volatile int marked __attribute__((section(".lbss.marked")));
volatile int many[20000] __attribute__((section("table"))) = {1};
volatile int few __attribute__((section("table"))) = 2;
int main(void) {
  first[0] = 1, alias = 4, marked = 5;
  return printf("%d\n", many[0] + few + alias + marked) < 0;
}
"#;

fn runs_with_huge_data(triple: &str, emulator: &str, model: &str) {
    let scratch = Scratch::new("");
    scratch.write("huge.c", HUGE);
    for (level, position, link) in
        [(0, "-fno-pic", "-no-pie"), (2, "-fno-pic", "-no-pie"), (2, "-fpie", "-pie")]
    {
        let relocation = if link == "-pie" { "pic" } else { "static" };
        scratch
            .run(&format!("clang-22 --target={triple} -O{level} {position} -c -emit-llvm huge.c"));
        for output in ["huge.o", "huge.s"] {
            scratch.run(&format!(
                "lanewright -O{level} -verify-machineinstrs -code-model={model} \
                 -relocation-model={relocation} huge.bc -o {output}"
            ));
            scratch.run(&format!("{triple}-gcc {link} {output} -o huge"));
            assert_eq!(scratch.run(&format!("{emulator} ./huge")), "12 one 5.5\n");
        }
    }
}

#[test]
#[cfg(feature = "x86")]
fn aliases_and_named_sections_lie_with_their_like() {
    let scratch = Scratch::new("");
    scratch.write("named.c", NAMED);
    scratch.run("clang-22 -O1 -fno-pic -c -emit-llvm named.c");
    for (model, output) in [("medium", "named.o"), ("medium", "named.s"), ("large", "named.o")] {
        scratch.run(&format!(
            "lanewright -code-model={model} -relocation-model=static named.bc -o {output}"
        ));
        scratch.run(&format!("gcc -no-pie {output} -o named"));
        assert_eq!(scratch.run("./named"), "12\n");
        let sections = scratch.run("readelf -SW named");
        let listed: Vec<_> = sections.lines().filter(|line| line.contains(" table ")).collect();
        assert!(matches!(listed[..], [line] if line.contains(" WA ")), "{sections}");
    }
}

#[test]
#[cfg(feature = "x86")]
fn data_may_be_far_on_x86() {
    runs_with_huge_data("x86_64-linux-gnu", "", "medium");
    runs_with_huge_data("x86_64-linux-gnu", "", "large");
}

#[test]
#[cfg(feature = "aarch64")]
fn data_may_be_far_on_aarch64() {
    runs_with_huge_data("aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu", "large");
}

#[test]
#[cfg(feature = "riscv")]
fn data_may_be_far_on_riscv() {
    runs_with_huge_data("riscv64-linux-gnu", "qemu-riscv64 -L /usr/riscv64-linux-gnu", "large");
}

#[test]
#[cfg(feature = "x86")]
fn indirect_branches_land_on_marks_when_the_module_asks() {
    let scratch = Scratch::new("");
    scratch.write(
        "marks.cpp",
        "int work(int);\n\
         int choose(int x) { try { return work(x); } catch (int caught) { return caught; } }\n\
         int go(int x) { static void *to[] = {&&a, &&b}; goto *to[x]; a: return 1; b: return work(2); }",
    );
    for (flag, marks) in [("none", 0), ("full", 5)] {
        scratch.run(&format!("clang-22 -O1 -fcf-protection={flag} -c -emit-llvm marks.cpp"));
        scratch.run("lanewright -O1 -verify-machineinstrs marks.bc -o marks.o");
        assert_eq!(scratch.run("objdump -d marks.o").matches("endbr64").count(), marks);
        assert_eq!(scratch.run("readelf -n marks.o").contains("IBT, SHSTK"), marks > 0);
    }
}

#[test]
fn a_dynamic_allocation_never_jumps_over_the_guard_page() {
    let scratch = Scratch::new("");
    for (triple, emulator) in SYSTEMS {
        scratch.run(&format!("lanewright -mtriple={triple} dynamic_probes.ll -o grow.o"));
        scratch.run(&format!("{triple}-gcc -O1 dynamic_probes.c grow.o -o program"));
        scratch.run(&format!("{emulator} ./program"));
    }
}

#[test]
fn a_naked_function_has_no_frame_for_objects() {
    Scratch::new(
        "define void @f() naked {\n%x = alloca i8\nstore volatile i8 0, ptr %x\nret void\n}",
    )
    .refuses("in.ll", "naked code that needs a stack frame in function 'f'");
}
