//! What a command line with llc's flags asks for, and where the output goes.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::{io, process};

use lanewright::command::Extras;
use lanewright::{FileType, Options};

use crate::diagnostics::fail;
use crate::files::{self, Destination};

#[derive(Clone, Copy, Default)]
pub enum Action {
    #[default]
    Compile,
    Assemble,
    Explain,
    Help,
    HelpHidden,
    Manual,
    Version,
    ListCpus,
    /// The processors and features of every target.
    ListTargets,
    ListRegisters,
    ListIntrinsics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    File(FileType),
    /// An object that is not written.
    Null,
}

#[derive(Default)]
pub struct Invocation {
    pub action: Action,
    /// `None` is standard input.
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub output_kind: Option<OutputKind>,
    pub options: Options,
    pub extras: Extras<'static>,
    /// Those to explain.
    pub functions: Vec<String>,
    /// The flags that bear on the code, each as one word, for an explanation to repeat.
    pub compile_flags: Vec<String>,
}

impl Invocation {
    fn lists_encodings(&self) -> bool {
        matches!(self.action, Action::Assemble) && self.options.file_type == FileType::Assembly
    }

    /// Where the output goes, if anywhere. By default that is beside the input.
    fn destination(&self) -> Option<Destination> {
        if self.output_kind == Some(OutputKind::Null) {
            return None;
        }
        Some(match (&self.output, &self.input) {
            (Some(path), _) if path.as_os_str() != "-" => Destination::File(path.clone()),
            (None, _) if self.lists_encodings() => Destination::StandardOutput,
            (None, Some(input)) => {
                let extension = match self.options.file_type {
                    _ if self.extras.stop.is_some() => "mir",
                    FileType::Assembly => "s",
                    FileType::Object => "o",
                };
                let known = input.extension().is_some_and(|old| {
                    old != extension && (old == "ll" || old == "bc" || old == "mir" || old == "s")
                });
                let mut name =
                    if known { input.with_extension("") } else { input.clone() }.into_os_string();
                name.extend([".".as_ref(), OsStr::new(extension)]);
                Destination::File(name.into())
            }
            _ => Destination::StandardOutput,
        })
    }

    /// Writes the output, and ends the process.
    pub fn finish(&self, bytes: &[u8]) -> ! {
        if let Some(destination) = self.destination() {
            match files::write(&destination, bytes) {
                Ok(()) => {}
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(1),
                Err(error) => fail(&format!("cannot write {destination}: {error}")),
            }
        }
        process::exit(0)
    }
}
