//! The compiler under test: Lanewright, or llc standing in for it.

use crate::process::{Command, is_on_path, quoted};
use crate::target::{Assembler, FeatureLevel, Level, Target};
use crate::{Result, cache};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

/// A linker script under which the order of an object's sections does not matter.
const SORTED_SECTIONS: &str = "SECTIONS { .text : { *(SORT(.text*)) } \
    .data : { *(SORT(.rodata*)) *(SORT(.data*)) *(SORT(.bss*)) } \
    /DISCARD/ : { *(.eh_frame .gcc_except_table* .ARM.ex*) } }";

pub struct Backend {
    pub path: PathBuf,
    /// Given to every command.
    pub flags: Vec<String>,
}

impl Backend {
    fn at(path: PathBuf) -> Self {
        Self { path, flags: Vec::new() }
    }

    pub fn with_flags(&self, more: impl IntoIterator<Item = String>) -> Self {
        Self { path: self.path.clone(), flags: self.flags.iter().cloned().chain(more).collect() }
    }

    pub fn llc() -> Self {
        Self::at("llc-22".into())
    }

    /// The program that `--backend` names, or else a fresh release build.
    pub fn find(chosen: Option<&Path>) -> Result<Self> {
        let Some(path) = chosen else { return Self::build() };
        if path.is_file() {
            Ok(Self::at(std::path::absolute(path)?))
        } else if is_on_path(&path.to_string_lossy()) {
            Ok(Self::at(path.into()))
        } else {
            Err(format!("cannot find the back end {}", path.display()).into())
        }
    }

    /// `program` with a variable in its environment, by way of a script that is put at `script`.
    pub fn with_variable(program: &Path, name: &str, value: &str, script: &Path) -> Result<Self> {
        let (value, program) = (quoted(value), quoted(&program.to_string_lossy()));
        fs::write(script, format!("#!/bin/sh\n{name}={value} exec {program} \"$@\"\n"))?;
        fs::set_permissions(script, fs::Permissions::from_mode(0o755))?;
        Ok(Self::at(script.into()))
    }

    fn build() -> Result<Self> {
        let status = process::Command::new("cargo")
            .args(["build", "--release", "--bin", "lanewright", "--manifest-path"])
            .arg(cache::repository().join("Cargo.toml"))
            .status()?;
        if !status.success() {
            return Err("cannot build lanewright".into());
        }
        let directory = env::var_os("CARGO_TARGET_DIR")
            .map_or_else(|| cache::repository().join("target"), PathBuf::from);
        Ok(Self::at(std::path::absolute(directory.join("release/lanewright"))?))
    }

    pub fn is_llc(&self) -> bool {
        cache::stem(&self.path).starts_with("llc")
    }

    /// Changes whenever the program is rebuilt.
    pub fn identity(&self) -> u64 {
        cache::fingerprint((
            &self.path,
            &self.flags,
            fs::metadata(&self.path).and_then(|m| m.modified()).ok(),
        ))
    }

    /// A command that compiles as a user would: to assembly text if `output` ends in `.s`, and
    /// otherwise to an object. `threads` means nothing to llc.
    pub fn command(&self, level: Level, threads: usize, input: &Path, output: &Path) -> Command {
        let is_text = output.extension().is_some_and(|extension| extension == "s");
        Command::new(&self.path)
            .arg(level.flag())
            .arg(input)
            .output(output)
            .arg(if is_text { "-filetype=asm" } else { "-filetype=obj" })
            .arg("-relocation-model=pic")
            .args(&self.flags)
            .args((!self.is_llc()).then(|| format!("-j{threads}")))
    }

    /// The same with the verifier and the allocation checker on.
    pub fn checked(&self, level: Level, threads: usize, input: &Path, output: &Path) -> Command {
        let checks = (!self.is_llc()).then_some("-verify-machineinstrs");
        self.command(level, threads, input, output).args(checks)
    }

    /// Compiles `input` to an object in `work`, through text if an assembler is given.
    pub fn object(
        &self,
        target: &Target,
        features: Option<&FeatureLevel>,
        level: Level,
        assembler: Option<Assembler>,
        input: &Path,
        work: &Path,
    ) -> Result<PathBuf> {
        let (text, object) = (work.join("out.s"), work.join("out.o"));
        // The cases name no triple, since they serve several targets.
        let triple = (!target.is_host()).then(|| format!("-mtriple={}", target.triple));
        let baseline = target.llvm_features.filter(|_| self.is_llc());
        let output = if assembler.is_some() { &text } else { &object };
        self.checked(level, 1, input, output)
            .args(triple)
            .args(baseline)
            .args(features.map_or(&[][..], |it| it.flags))
            .run()?;
        match assembler {
            Some(Assembler::Own) => {
                let command = Command::new(&self.path).args(["as", "-triple", target.triple]);
                command.arg(&text).output(&object).run()?;
                let assembled = object.with_file_name("assembled.o");
                fs::rename(&object, &assembled)?;
                self.object(target, features, level, None, input, work)?;
                if linked_code(&assembled)? != linked_code(&object)? {
                    let (one, other) = (assembled.display(), object.display());
                    return Err(format!("{one} has other code than {other}").into());
                }
                return Ok(assembled);
            }
            Some(assembler) => target.assemble(assembler, &text, &object)?,
            None => {}
        }
        Ok(object)
    }
}

/// An object's code once its relocations are applied, since an assembler resolves more itself.
fn linked_code(object: &Path) -> Result<Vec<u8>> {
    let [script, linked, code] = ["ld", "elf", "bin"].map(|kind| object.with_extension(kind));
    fs::write(&script, SORTED_SECTIONS)?;
    let link = Command::new("ld.lld-22").args(["--unresolved-symbols=ignore-all", "-e0", "-T"]);
    // The GOT has the order in which the linker first hears of the symbols.
    let names = Command::new("llvm-nm-22").arg("-gj").arg(object).run()?.stdout;
    let sorted = names.lines().map(|name| format!("--undefined={name}"));
    link.arg(&script).args(sorted).arg(object).output(&linked).run()?;
    Command::new("llvm-objcopy-22").args(["-Obinary", "-j.text"]).arg(&linked).arg(&code).run()?;
    Ok(fs::read(code)?)
}
