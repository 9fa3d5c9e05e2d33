//! `lanewright cc` and `c++`: clang's command line, with this back end in place of LLVM's.
//!
//! clang's driver is asked for the jobs that it would run, so that it alone interprets the flags and
//! names the files. A job that would generate code writes bitcode instead, which is compiled here.

mod clang;
mod code_generation;
mod job;
mod shortcut;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write as _};
use std::path::Path;

use crate::backend::Backend;
use crate::diagnostics::warn;
use crate::failure::{Failure, Outcome, cannot};
use crate::files::{self, Destination};
use crate::{child, link_inputs};
use clang::{Clang, Plan};
use job::Job;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

pub fn main(language: Language, words: Vec<OsString>) -> Outcome {
    let backend = Backend::new();
    let clang = Clang::find(language)?;
    if has(&words, "--version") {
        // After clang's lines, which builds parse. ccache can tell releases apart by this one.
        child::run(clang.command().args(&words))?;
        let _ = writeln!(io::stdout(), "Back end: lanewright {}", env!("CARGO_PKG_VERSION"));
        return Ok(());
    }
    let only_preprocesses = ["-E", "-M", "-MM"].iter().any(|flag| has(&words, flag))
        && !words.iter().any(|word| word.as_encoded_bytes().starts_with(b"-o"));
    if only_preprocesses || has(&words, "-###") {
        return child::replace_with(clang.command().args(&words));
    }

    let scratch = child::scratch_directory()?;
    if shortcut::compile(&clang, &backend, &words, scratch.path())? {
        return Ok(());
    }
    let Plan { jobs, messages } = plan_without_lto(&clang, &words, scratch.path())?;
    if jobs.is_empty() {
        // A question such as `-dumpmachine`, or a mistake.
        drop(scratch);
        return child::replace_with(clang.command().args(&words));
    }
    let is_verbose = has(&words, "-v") || has(&words, "--verbose");
    clang::relay(&messages, is_verbose)?;
    clang.describe_commands(&words, scratch.path())?;
    run_jobs(&backend, &jobs, is_verbose, scratch.path())
}

/// Whether the flag is there for the driver, and not for a tool as in `-Xlinker -E`.
fn has(words: &[OsString], flag: &str) -> bool {
    let is_forwarded =
        |position: usize| position > 0 && words[position - 1].as_encoded_bytes().starts_with(b"-X");
    words.iter().enumerate().any(|(position, word)| word == flag && !is_forwarded(position))
}

fn plan_without_lto(clang: &Clang, words: &[OsString], scratch: &Path) -> Outcome<Plan> {
    let plan = clang.plan(words, scratch)?;
    if !plan.jobs.iter().any(Job::is_for_lto) || has(words, "-emit-llvm") {
        return Ok(plan);
    }
    warn("-flto is ignored, since LLVM would generate the code; each file is compiled by itself");
    let mut words = words.to_vec();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.insert(end, "-fno-lto".into());
    clang.plan(&words, scratch)
}

/// As in clang, a failure stops only the jobs that need its output.
fn run_jobs(backend: &Backend, jobs: &[Job], is_verbose: bool, scratch: &Path) -> Outcome {
    let (mut missing, mut status) = (Vec::<&OsStr>::new(), None);
    for job in jobs {
        if missing.iter().any(|file| job.has(file)) {
            missing.extend(job.output());
        } else if let Err(failure) = run_job(backend, job, is_verbose, scratch) {
            status = Some(failure.report());
            missing.extend(job.output());
        }
    }
    status.map_or(Ok(()), |status| Err(Failure::Reported(status)))
}

fn run_job(backend: &Backend, job: &Job, is_verbose: bool, scratch: &Path) -> Outcome {
    let announce = |job: &Job| {
        if is_verbose {
            // CMake and libtool learn the default libraries from these lines.
            let _ = io::stderr().write_all(&job.line());
        }
    };
    let run = |job: &Job| {
        announce(job);
        child::run_tool(job.program(), job.arguments())
    };
    if let (Some(file_type), Some(output)) = (job.generated_code(), job.output()) {
        let backend = code_generation::backend(backend, job, file_type)?;
        let module = scratch.join("module.bc");
        let write_bitcode = |job: &Job| {
            announce(job);
            let ending = child::start_tool(job.program(), job.arguments(), child::hold_errors)?;
            clang::wrote_bitcode(job.program(), &ending)
        };
        if !job.can_repeat() || !write_bitcode(&job.writing_ir("-emit-llvm-bc", &module))? {
            run(&job.writing_ir("-emit-llvm", &module))?;
        }
        return finish(&backend, job, &module, output);
    }
    if let Some(output) = job.output().filter(|_| job.is_assembler()) {
        // It empties its output before it reads anything.
        let object = scratch.join("assembled.o");
        run(&job.writing_to(&object))?;
        return write(output, &files::read(Some(&object)).map_err(cannot("read", &object))?);
    }
    let output = job.output().map(Path::new);
    if job.is_compiler() {
        return files::keep_on_failure(output, || run(job));
    }
    let job = job.with_arguments(link_inputs::compile(backend, job.arguments(), scratch)?);
    files::keep_on_failure(output, || run(&job))
}

/// Compiles the IR that `job` wrote.
fn finish(backend: &Backend, job: &Job, bitcode: &Path, output: &OsStr) -> Outcome {
    let bitcode = files::read(Some(bitcode)).map_err(cannot("read", bitcode))?;
    write(output, &backend.compile(&job.source().to_string_lossy(), &bitcode)?)
}

fn write(output: &OsStr, bytes: &[u8]) -> Outcome {
    let destination =
        if output == "-" { Destination::StandardOutput } else { Destination::File(output.into()) };
    files::write(&destination, bytes).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Reported(1),
        _ => format!("cannot write {destination}: {error}").into(),
    })
}
