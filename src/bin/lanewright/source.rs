//! The input that the user named, and what is said about it.

use std::borrow::Cow;
use std::path::Path;
use std::process;

use lanewright::{Error, ErrorKind};

use crate::diagnostics::{self, complain, fail};
use crate::{files, internal_error};

pub struct Source<'a> {
    pub name: Cow<'a, str>,
    pub bytes: files::Input,
}

impl<'a> Source<'a> {
    /// Reads a file, or without one standard input. A failure ends the process.
    pub fn read(path: Option<&'a Path>) -> Self {
        let name = path.map_or("<stdin>".into(), Path::to_string_lossy);
        let bytes =
            files::read(path).unwrap_or_else(|error| fail(&format!("cannot read {name}: {error}")));
        Self { name, bytes }
    }

    pub fn warn(&self, warnings: &[String]) {
        warnings
            .iter()
            .for_each(|warning| complain(&format!("{}: warning: {warning}\n", self.name)));
    }

    pub fn reject(&self, error: &Error) -> ! {
        let note = (error.kind() == ErrorKind::Internal).then(internal_error::how_to_repeat);
        complain(
            &(diagnostics::located(error, &self.name, &self.bytes) + &note.unwrap_or_default()),
        );
        process::exit(1)
    }
}
