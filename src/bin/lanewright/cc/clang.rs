//! Finds clang, and asks its driver what it would do.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write as _};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use super::Language;
use super::job::{self, Job};
use crate::child;
use crate::diagnostics::warn;
use crate::failure::{Failure, Outcome, cannot};

const VARIABLE: &str = "LANEWRIGHT_CLANG";
/// Those whose bitcode the reader knows.
const VERSIONS: RangeInclusive<u32> = 14..=22;
const ADVICE: &str = "install clang 14 to 22, as with `apt install clang-22`";

/// How the lines start that `-###` prints whether or not `-v` is given.
const BANNER: [&str; 6] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
];

pub struct Clang {
    program: PathBuf,
    language: Language,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// The driver's other lines.
    pub messages: Vec<String>,
}

impl Clang {
    pub fn find(language: Language) -> Outcome<Self> {
        let program = match env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => locate(Path::new(&name)).ok_or_else(|| {
                format!("{VARIABLE} names '{}', which is not there; {ADVICE}", name.display())
            })?,
            None => (VERSIONS.rev().map(|version| format!("clang-{version}")))
                .chain(["clang".into()])
                .find_map(|name| locate(Path::new(&name)))
                .ok_or_else(|| format!("cannot find clang; {ADVICE}, or name it in {VARIABLE}"))?,
        };
        if fs::canonicalize(&program).is_ok_and(|it| env::current_exe().is_ok_and(|own| own == it))
        {
            let program = program.display();
            return Err(
                format!("{program} is Lanewright itself; name a clang in {VARIABLE}").into()
            );
        }
        Ok(Self { program, language })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args((self.language == Language::Cxx).then_some("--driver-mode=g++"));
        command
    }

    /// The files between the jobs get names in `scratch`.
    pub fn plan(&self, words: &[OsString], scratch: &Path) -> Outcome<Plan> {
        let mut command = self.command();
        command.arg("-###").args(colour_flag()).args(words);
        let output = command.env("TMPDIR", scratch).stdin(Stdio::null()).output();
        let (jobs, messages) = job::parse(&output.map_err(cannot("run", &self.program))?.stderr);
        Ok(Plan { jobs, messages })
    }

    /// Has the entries of a compilation database written, if `-MJ` asks for them. The driver does
    /// that itself, and not when it only prints its jobs.
    pub fn describe_commands(&self, words: &[OsString], scratch: &Path) -> Outcome {
        let Some(flag) = words.iter().rposition(|word| word.as_bytes().starts_with(b"-MJ")) else {
            return Ok(());
        };
        let path = match (&words[flag].as_bytes()[3..], words.get(flag + 1)) {
            ([], Some(next)) => Path::new(next),
            (joined, _) => Path::new(OsStr::from_bytes(joined)),
        };
        let mut command = self.command();
        command.arg("-fdriver-only").args(words).env("TMPDIR", scratch).stdin(Stdio::null());
        if !command.output().map_err(cannot("run", &self.program))?.status.success() {
            warn("-MJ is ignored, since it needs clang 15 or later");
        } else if path.is_file() {
            let entries = fs::read_to_string(path).map_err(cannot("read", path))?;
            let entries = entries.replace(r#" "-fdriver-only","#, "");
            fs::write(path, entries).map_err(cannot("write", path))?;
        }
        Ok(())
    }
}

/// The driver would decide by its own standard error, which is a pipe here.
pub fn colour_flag() -> Option<&'static str> {
    let coloured = io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none()
        && env::var_os("TERM").is_some_and(|terminal| terminal != "dumb");
    coloured.then_some("-fcolor-diagnostics")
}

/// Passes on how a job that writes bitcode ended, unless it must write text instead.
///
/// LLVM's bitcode writer assembles a module's file-scope assembly to list its symbols. It does so
/// without the target's features and the include directories, and so refuses valid code.
pub fn wrote_bitcode(program: &OsStr, ending: &Output) -> Outcome<bool> {
    let is_about_assembly = || String::from_utf8_lossy(&ending.stderr).contains("<inline asm>:");
    if !ending.status.success() && is_about_assembly() {
        return Ok(false);
    }
    let _ = io::stderr().write_all(&ending.stderr);
    child::judge(program, ending.status).map(|()| true)
}

/// Prints the driver's messages, and fails if one is an error, as an older `-###` does not.
pub fn relay(messages: &[String], is_verbose: bool) -> Outcome {
    let is_banner = |line: &str| {
        line.contains("clang version ") || BANNER.iter().any(|start| line.starts_with(start))
    };
    for line in messages.iter().filter(|line| is_verbose || !is_banner(line)) {
        let _ = writeln!(io::stderr(), "{line}");
    }
    if messages.iter().any(|line| is_error(line)) { Err(Failure::Reported(1)) } else { Ok(()) }
}

/// A message starts with the driver's name and then its level, perhaps in colour.
fn is_error(line: &str) -> bool {
    line.split(": ").take(2).any(|part| part.ends_with("error"))
}

fn locate(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.into());
    }
    env::split_paths(&env::var_os("PATH")?).map(|it| it.join(name)).find(|path| path.is_file())
}
