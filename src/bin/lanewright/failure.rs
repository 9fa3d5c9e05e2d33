//! How a step of a build fails: with a message to print, or with a program's own.

use std::ffi::OsStr;
use std::io;

use crate::diagnostics::{self, complain};

pub enum Failure {
    Message(String),
    /// The exit status of a program that has said what is wrong.
    Reported(i32),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl Failure {
    /// Prints what has not been said yet, and returns the exit status.
    pub fn report(self) -> i32 {
        match self {
            Self::Message(message) => {
                complain(&diagnostics::plain(&message));
                1
            }
            Self::Reported(status) => status,
        }
    }
}

/// For `map_err`: says what could not be done to which file or program.
pub fn cannot(verb: &str, object: impl AsRef<OsStr>) -> impl FnOnce(io::Error) -> Failure {
    move |error| format!("cannot {verb} {}: {error}", object.as_ref().display()).into()
}
