//! The programs that generated code is timed on: the corpus, and those in `tests/workloads`.
//!
//! As a test, each of the latter must print what its own compiler's build prints.

use crate::backend::Backend;
use crate::corpus::{PROGRAMS, Program};
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, Target};
use crate::{Result, cache, languages};
use std::fs;
use std::path::{Path, PathBuf};

/// What a front end that runs no optimiser writes.
const UNOPTIMISED: [&str; 2] = ["-Xclang", "-disable-O0-optnone"];

pub enum Workload {
    Corpus(&'static Program),
    Source(PathBuf),
}

/// Rust's is for the host alone.
pub fn all(target: &Target) -> Result<Vec<Workload>> {
    let kinds: &[&str] = if target.is_host() { &["c", "cpp", "rs"] } else { &["c", "cpp"] };
    let sources = cache::files_in(&cache::repository().join("tests/workloads"), kinds)?;
    Ok(PROGRAMS
        .iter()
        .map(Workload::Corpus)
        .chain(sources.into_iter().map(Workload::Source))
        .collect())
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, workloads) = (options.target, all(options.target)?);
    let mut tests = Vec::new();
    for workload in &workloads {
        let routes = [
            ("O1", Level::O1, Level::O2),
            ("O2", Level::O2, Level::O2),
            ("unoptimised", Level::O2, Level::O0),
        ];
        for (route, level, input) in
            routes.into_iter().filter(|it| it.2 == Level::O2 || workload.is_c())
        {
            tests.push((format!("{}/{route}", workload.name()), (workload, level, input)));
        }
    }
    let suite = Suite { task: "workloads".into(), options, backend };
    suite.run(tests, |&(workload, level, input), work| {
        let object =
            backend.object(target, None, level, None, &workload.module(target, input)?, work)?;
        let printed =
            workload.command(target, &link(target, &object)?).cpu_seconds(200).run()?.stdout;
        workload.check_output(target, &printed).map(|()| Verdict::Passed)
    })
}

/// Makes an executable beside `object`.
pub fn link(target: &Target, object: &Path) -> Result<PathBuf> {
    let executable = object.with_extension("exe");
    target.gxx().arg("-static").arg(object).output(&executable).run()?;
    Ok(executable)
}

fn has_kind(source: &Path, kind: &str) -> bool {
    source.extension().is_some_and(|extension| extension == kind)
}

/// Builds a program with the standard library in it.
fn rustc(source: &Path) -> Command {
    let flags =
        ["--edition=2021", "-Copt-level=2", "-Clto=fat", "-Cpanic=abort", "-Ccodegen-units=1"];
    Command::new("rustc").args(flags).arg(source)
}

fn language_flags(source: &Path) -> Result<Vec<String>> {
    if has_kind(source, "cpp") { languages::cxx_flags() } else { Ok(Vec::new()) }
}

impl Workload {
    pub fn name(&self) -> String {
        match self {
            Self::Corpus(program) => program.name.into(),
            Self::Source(source) => cache::stem(source),
        }
    }

    pub fn is_c(&self) -> bool {
        !matches!(self, Self::Source(source) if !has_kind(source, "c"))
    }

    /// At `O0`, which is for C, the IR is not optimised but may be.
    pub fn module(&self, target: &Target, level: Level) -> Result<PathBuf> {
        let flags: &[&str] = if level == Level::O0 { &UNOPTIMISED } else { &[] };
        let source = match self {
            Self::Corpus(program) => return program.bitcode_with(target, level, flags),
            Self::Source(source) => source,
        };
        let name = format!("workloads/{}/{}-{level}.bc", target.name, self.name());
        cache::entry(&name, fs::read(source)?, |module| {
            if !has_kind(source, "rs") {
                let clang = target.clang(level).args(flags).args(language_flags(source)?);
                return clang.arg(source).output(module).run().map(drop);
            }
            // rustc takes in the library only if it links.
            let whole = module.with_extension("whole");
            let emit = format!(
                "--emit=link={},llvm-bc={}",
                module.with_extension("exe").display(),
                whole.display()
            );
            rustc(source)
                .arg(emit)
                .directory(module.parent().expect("an entry is in a directory"))
                .run()?;
            Command::new("opt-22").arg("-strip-debug").arg(whole).output(module).run().map(drop)
        })
    }

    pub fn arguments(&self) -> Option<PathBuf> {
        if let Self::Corpus(program) = self { program.script() } else { None }
    }

    pub fn command(&self, target: &Target, executable: &Path) -> Command {
        target.execute(executable).args(self.arguments())
    }

    pub fn check_output(&self, target: &Target, printed: &str) -> Result {
        let source = match self {
            Self::Corpus(program) => return program.check_output(target, printed),
            Self::Source(source) => source,
        };
        let name = format!("workloads/{}/{}.expected", target.name, self.name());
        let expected = fs::read_to_string(cache::entry(&name, fs::read(source)?, |output| {
            let executable = output.with_extension("exe");
            let compiler = match source.extension().and_then(|kind| kind.to_str()) {
                Some("rs") => rustc(source),
                // Unoptimised templates take minutes under an emulator.
                Some("cpp") => target.gxx().arg("-O1").args(language_flags(source)?).arg(source),
                _ => target.gcc().arg(source).arg("-lm"),
            };
            compiler.output(&executable).run()?;
            Ok(fs::write(output, target.execute(&executable).cpu_seconds(200).run()?.stdout)?)
        })?)?;
        if printed == expected {
            Ok(())
        } else {
            Err(format!("it prints\n{printed}instead of\n{expected}").into())
        }
    }
}
