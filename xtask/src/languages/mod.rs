//! Programs from other front ends than clang's for C. Each prints what its own compiler's build
//! prints or, where the front end has no linker driver, checks itself against plain C.

mod front_ends;
pub mod rust;

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, Level, Target};
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

pub use front_ends::{PROGRAMS, cxx_flags};

pub struct Program {
    pub name: &'static str,
    /// In `tests/languages`.
    source: &'static str,
    /// Whether the front end's runtime library is only there for the host.
    host_only: bool,
    /// Writes the module.
    translate: fn(&Job, &Path) -> Result,
    /// A command that links the objects which are added to it.
    linker: fn(&Job) -> Result<Command>,
    /// A command that builds the whole program without the back end, once it is given `-o`.
    reference: Option<fn(&Job) -> Command>,
}

/// One program for one target, with the front end at one level.
struct Job<'a> {
    name: &'a str,
    source: PathBuf,
    target: &'a Target,
    level: Level,
}

fn sources() -> PathBuf {
    cache::repository().join("tests/languages")
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, mut tests) = (options.target, Vec::new());
    for program in PROGRAMS.iter().filter(|program| target.is_host() || !program.host_only) {
        for level in options.levels() {
            let text = if level == Level::O0 { Assembler::Gnu } else { Assembler::LlvmMc };
            for (route, assembler) in [("obj", None), ("text", Some(text))] {
                let name = format!("{}/{level}/{route}", program.name);
                tests.push((name, (program, level, assembler)));
            }
        }
    }
    let suite = Suite { task: "languages".into(), options, backend };
    suite.run(tests, |&(program, level, assembler), work| {
        let input = program.module(target, level)?;
        let object = backend.object(target, None, level, assembler, &input, work)?;
        let executable = work.join("test");
        (program.linker)(&program.job(target, level))?.arg(object).output(&executable).run()?;
        let command = target.execute(&executable);
        let (printed, expected) = (command.run()?.stdout, program.expected_output(target)?);
        if printed != expected {
            return Err(format!("it prints\n{printed}instead of\n{expected}$ {command}").into());
        }
        Ok(Verdict::Passed)
    })
}

impl Program {
    fn job<'a>(&'a self, target: &'a Target, level: Level) -> Job<'a> {
        Job { name: self.name, source: sources().join(self.source), target, level }
    }

    pub fn module(&self, target: &Target, level: Level) -> Result<PathBuf> {
        let job = self.job(target, level);
        let name = format!("languages/{}/{}-{level}.bc", target.name, self.name);
        cache::entry(&name, fs::read(&job.source)?, |module| (self.translate)(&job, module))
    }

    fn expected_output(&self, target: &Target) -> Result<String> {
        let Some(reference) = self.reference else { return Ok("right\n".into()) };
        let job = self.job(target, Level::O0);
        let name = format!("languages/{}/{}.expected", target.name, self.name);
        let path = cache::entry(&name, fs::read(&job.source)?, |output| {
            let executable = output.with_extension("exe");
            let directory = output.parent().expect("an entry is in a directory");
            reference(&job).output(&executable).directory(directory).run()?;
            Ok(fs::write(output, target.execute(&executable).run()?.stdout)?)
        })?;
        Ok(fs::read_to_string(path)?)
    }
}
