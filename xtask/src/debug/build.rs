//! From a source in C, C++ or Rust to a program whose debug information is the back end's.

use super::Bench;
use crate::process::Command;
use crate::target::{Assembler, FeatureLevel, Level, Linker, Target};
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

/// One way to build a program.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub level: Level,
    pub dwarf: u8,
    /// Of clang. Before 19 it writes calls of `llvm.dbg.*` instead of records.
    pub version: u8,
    pub is_text: bool,
    pub assembler: Option<Assembler>,
    pub features: Option<&'static FeatureLevel>,
}

pub fn verify(file: &Path) -> Result {
    let finished = Command::new("llvm-dwarfdump-22").arg("--verify").arg(file).attempt()?;
    let mut lines = finished.stdout.lines().chain(finished.stderr.lines());
    match lines.find(|line| line.contains("error:") || line.contains("warning:")) {
        Some(line) => Err(format!("llvm-dwarfdump-22 --verify {}\n{line}", file.display()).into()),
        None => finished.successful().map(drop),
    }
}

fn rustc(target: &Target) -> Command {
    let triple = target.triple.replace("-linux", "-unknown-linux").replace("riscv64", "riscv64gc");
    Command::new("rustc").args(["--target", &triple])
}

/// The arguments that link with Rust's shared library.
fn rust_library(target: &Target) -> Result<[String; 2]> {
    let directory = rustc(target).arg("--print=target-libdir").run()?.stdout;
    let library = cache::files_in(Path::new(directory.trim()), &["so"])?.pop();
    let library = library.ok_or("Rust's standard library is not installed for this target")?;
    Ok([library.display().to_string(), format!("-Wl,-rpath,{}", directory.trim())])
}

fn language(source: &Path) -> &str {
    source.extension().and_then(|it| it.to_str()).unwrap_or_default()
}

impl Recipe {
    pub fn new(level: Level, dwarf: u8) -> Self {
        Self { level, dwarf, version: 22, is_text: false, assembler: None, features: None }
    }

    pub fn translate(&self, target: &Target, source: &Path) -> Result<PathBuf> {
        let Self { level, dwarf, version, is_text, features, .. } = *self;
        let command = if language(source) == "rs" {
            rustc(target)
                .args(["--edition=2021", "-g", "-Cprefer-dynamic", "-Ccodegen-units=1"])
                .arg(if is_text { "--emit=llvm-ir" } else { "--emit=llvm-bc" })
                .arg(format!("-Cdwarf-version={dwarf}"))
                .arg(if level == Level::O0 { "-Copt-level=0" } else { "-Copt-level=2" })
        } else {
            Command::new(format!("clang-{version}"))
                .args([format!("--target={}", target.triple), level.flag()])
                .args([&format!("-gdwarf-{dwarf}"), "-fstandalone-debug", "-w", "-emit-llvm"])
                .arg(if is_text { "-S" } else { "-c" })
                .args(features.map_or(&[][..], |it| it.clang_flags))
        };
        let command = command.arg(source);
        let key = cache::fingerprint(command.to_string());
        let kind = if is_text { "ll" } else { "bc" };
        let name = format!("debug/{}/{}-{key:016x}.{kind}", target.name, cache::stem(source));
        cache::entry(&name, fs::read(source)?, |out| command.output(out).run().map(drop))
    }

    pub fn build(&self, bench: Bench, source: &Path) -> Result<PathBuf> {
        let Bench { options, backend, work } = bench;
        let (target, executable) = (options.target, work.join("program"));
        let module = self.translate(target, source)?;
        let object =
            backend.object(target, self.features, self.level, self.assembler, &module, work)?;
        let linker = if self.dwarf == 4 { Linker::Gnu } else { Linker::Lld };
        // lld would keep RISC-V's labels, which addr2line 2.40 takes for functions.
        let link = target.link(linker, &[&object], &executable).arg("-Wl,--discard-locals");
        let link = match language(source) {
            "rs" => link.args(rust_library(target)?).arg("-lgcc_s"),
            "cpp" => link.arg("-lstdc++"),
            _ => link,
        };
        link.run()?;
        // The verifier cannot apply all of ARM's relocations itself.
        verify(&executable).map(|()| executable)
    }
}
