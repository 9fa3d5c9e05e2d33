//! Runs a static x86-64 Linux program under Bochs, which has AVX-512 where qemu has not.
//!
//! Booting Linux would take minutes. The machine's ROM is instead a small kernel, which finds the
//! program in memory and serves the few system calls that a test makes. It stops in Bochs's
//! debugger, which saves the exit status and the output.

use crate::process::Command;
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

const SOURCES: [(&str, &str); 3] = [
    ("start.S", include_str!("start.S")),
    ("kernel.c", include_str!("kernel.c")),
    ("rom.ld", include_str!("rom.ld")),
];

const MEMORY_MIB: u64 = 128;
/// Where the kernel leaves the exit status, as four bytes, and then the output.
const REPORT: u64 = 96 << 20;
/// Where the program's file is put, up to the end of memory.
const IMAGE: u64 = 112 << 20;
/// The exit status of a program that starts a thread or a process, or that Bochs is known to reject.
const UNSUPPORTED: u32 = 256;

/// The cases that Bochs 2.7 fails whatever compiles them: it rounds ties away from zero in
/// `vcvtps2ph`, and takes some doubles to be out of range in `vcvttsd2usi`.
pub const MISRUN_CASES: [&str; 3] =
    ["half-arithmetic", "half-fused-multiply-add", "saturating-float-to-int"];

/// What the program prints, or `None` if it needs more of Linux than there is.
pub fn run(model: &str, executable: &Path) -> Result<Option<String>> {
    let work = executable.parent().expect("paths are absolute");
    let configuration = format!(
        "cpu: model={model}, reset_on_triple_fault=0
memory: guest={MEMORY_MIB}, host={MEMORY_MIB}
romimage: file={rom:?}
optramimage1: file={executable:?}, address={IMAGE:#x}
display_library: term
plugin_ctrl: speaker=0, serial=0, parallel=0, gameport=0
sound: driver=dummy
magic_break: enabled=1
panic: action=fatal
info: action=ignore
",
        rom = rom()?
    );
    fs::write(work.join("bochsrc"), configuration)?;
    fs::write(work.join("debugger"), format!("c\nwritemem \"report\" {REPORT:#x} rax\nq\n"))?;
    let report = work.join("report");
    fs::write(&report, [])?;

    let bochs = Command::new("env").args(["TERM=dumb", "bochs-bin", "-q", "-f", "bochsrc"]);
    let bochs = bochs.args(["-rc", "debugger"]).directory(work).cpu_seconds(120);
    let finished = bochs.attempt()?;
    let report = fs::read(report)?;
    let Some((status, output)) = report.split_first_chunk() else {
        finished.successful()?;
        return Err(format!("the program did not exit\n$ cd {work:?}; {bochs}").into());
    };
    let output = String::from_utf8_lossy(output).into_owned();
    match u32::from_le_bytes(*status) {
        0 => Ok(Some(output)),
        UNSUPPORTED => Ok(None),
        status => {
            let start: String = output.chars().take(1000).collect();
            Err(format!("exit status: {status}\n$ cd {work:?}; {bochs}\n{start}").into())
        }
    }
}

fn rom() -> Result<PathBuf> {
    let gcc = Command::new("gcc")
        .args(["-O2", "-ffreestanding", "-nostdlib", "-static", "-fno-pie", "-mgeneral-regs-only"])
        .args(["-fno-stack-protector", "-fcf-protection=none", "-Wl,--build-id=none"])
        .arg(format!("-DREPORT={REPORT}"))
        .arg(format!("-DIMAGE={IMAGE}"))
        .arg(format!("-DMEMORY={}", MEMORY_MIB << 20))
        .arg(format!("-DUNSUPPORTED={UNSUPPORTED}"))
        .args(["-T", "rom.ld", "start.S", "kernel.c"]);
    let name = format!("bochs/{:016x}.rom", cache::fingerprint(SOURCES));
    cache::entry(&name, gcc.to_string(), |rom| {
        let directory = rom.parent().expect("paths are absolute");
        for (name, text) in SOURCES {
            fs::write(directory.join(name), text)?;
        }
        gcc.output(rom).directory(directory).run().map(drop)
    })
}
