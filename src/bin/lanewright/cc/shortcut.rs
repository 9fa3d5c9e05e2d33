//! Compiles one source to one object with one start of clang, where the plan would take two.
//!
//! clang takes about as long to start as to compile a small file, and nearly every command of a build
//! has this form. The driver logs the job that it ran, so the back end's flags still come from there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use lanewright::FileType;

use super::clang::{self, Clang};
use super::{code_generation, finish, job};
use crate::backend::Backend;
use crate::child;
use crate::failure::{Outcome, cannot};

const SOURCES: &str = "c i cc cp cpp cxx c++ C ii";
/// Flags whose value is the next word.
const SEPARATE: &str = "-D -U -I -isystem -iquote -idirafter -include -imacros -isysroot -target \
    -MF -MT -MQ";
/// How the flags start that do the same whatever the output is.
const HARMLESS: &str = "-D -U -I -O -W -f -g -m -w -std= -stdlib= -isystem -pedantic -pipe -pthread \
    -ansi -nostdinc -Qunused-arguments --target= --sysroot= -MD -MMD -MP";
/// The exceptions: they go to the assembler, change the jobs, or name a file after the output.
const DELICATE: &str = "-Wa, -Wp, -flto -fsyntax-only -fno-integrated -fembed-bitcode -fmodule \
    -fprofile-arcs -ftest-coverage -fstack-usage -ftime-trace -fsave-optimization-record \
    -foptimization-record -frecord- -grecord- -gsplit-dwarf -gz -fopenmp-targets -fdriver-only \
    -mllvm -mrelax-all -mimplicit-it -mincremental-linker";

/// Says whether the command had that form. If not, it has written no output.
pub fn compile(
    clang: &Clang,
    backend: &Backend,
    words: &[OsString],
    scratch: &Path,
) -> Outcome<bool> {
    let Some((flags, output)) = without_output(words) else { return Ok(false) };
    let (bitcode, log) = (scratch.join("module.bc"), scratch.join("log"));
    let mut command = clang.command();
    command.args(clang::colour_flag());
    command.args(&flags).args(["-emit-llvm", "-Xclang", "-no-emit-llvm-uselists", "-o"]);
    command.arg(&bitcode).env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
    let has = |flag: &str| flags.iter().any(|word| *word == flag);
    if has("-MD") || has("-MMD") {
        if !has("-MF") {
            command.arg("-MF").arg(Path::new(output).with_extension("d"));
        }
        if !has("-MT") && !has("-MQ") {
            command.arg("-MQ").arg(output);
        }
    }
    let ending = child::hold_errors(&mut command).map_err(cannot("run", command.get_program()))?;
    if !clang::wrote_bitcode(command.get_program(), &ending)? {
        return Ok(false);
    }

    // A configuration file, or a flag newer than the lists, may have made it another kind of job.
    let (jobs, _) = job::parse(&fs::read(log).unwrap_or_default());
    let [job] = &jobs[..] else { return Ok(false) };
    let name = scratch.file_name().unwrap_or_default().to_string_lossy();
    let mentions = job.arguments().iter().filter(|word| word.to_string_lossy().contains(&*name));
    if mentions.count() != 1 || !job.has("-emit-llvm-bc") || job.is_for_lto() {
        return Ok(false);
    }
    let backend = code_generation::backend(backend, job, FileType::Object)?;
    finish(&backend, job, &bitcode, output).map(|()| true)
}

/// The words other than `-o FILE`, and that file.
fn without_output(words: &[OsString]) -> Option<(Vec<&OsStr>, &OsStr)> {
    let (mut kept, mut outputs, mut sources, mut compiles) = (Vec::new(), Vec::new(), 0, false);
    let mut rest = words.iter().map(OsString::as_os_str);
    while let Some(word) = rest.next() {
        if word == "-o" {
            outputs.push(rest.next()?);
            continue;
        }
        kept.push(word);
        let starts_as =
            |list: &str| list.split(' ').any(|start| word.as_bytes().starts_with(start.as_bytes()));
        if word == "-c" {
            compiles = true;
        } else if SEPARATE.split(' ').any(|flag| word == flag) {
            kept.push(rest.next()?);
        } else if !starts_as("- @") {
            let extension = Path::new(word).extension()?;
            SOURCES.split(' ').find(|known| extension == *known)?;
            sources += 1;
        } else if !starts_as(HARMLESS) || starts_as(DELICATE) {
            return None;
        }
    }
    match outputs[..] {
        [output] if compiles && sources == 1 && output != "-" => Some((kept, output)),
        _ => None,
    }
}
