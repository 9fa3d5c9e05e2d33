//! Trampolines run on every target. They need an executable stack, which the cases may not have.

use crate::Scratch;

const PROGRAM: &str = include_str!("nested-functions.ll");

fn runs(triple: &str, gcc: &str, emulator: &str) {
    let scratch = Scratch::new(PROGRAM);
    for (level, output) in [("-O0", "in.o"), ("-O2", "in.s")] {
        let flags = format!("-mtriple={triple} -verify-machineinstrs {level}");
        scratch.run(&format!("lanewright in.ll {flags} -o {output}"));
        scratch.run(&format!("{gcc} -static -Wl,--no-warn-execstack {output} -o program"));
        scratch.run(&format!("{emulator} ./program"));
    }
}

#[test]
fn a_trampoline_passes_its_chain() {
    if cfg!(feature = "x86") {
        runs("x86_64-linux-gnu", "gcc", "");
    }
    if cfg!(feature = "aarch64") {
        runs("aarch64-linux-gnu", "aarch64-linux-gnu-gcc", "qemu-aarch64");
    }
    if cfg!(feature = "riscv") {
        runs("riscv64-linux-gnu", "riscv64-linux-gnu-gcc", "qemu-riscv64");
    }
    if cfg!(feature = "arm") {
        runs("armv7-linux-gnueabihf", "arm-linux-gnueabihf-gcc", "qemu-arm");
    }
}

#[test]
fn the_jit_has_no_executable_stack() {
    Scratch::new(PROGRAM).refuses("run in.ll", "code that needs an executable stack");
}
