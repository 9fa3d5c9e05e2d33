//! Errors as C sees them, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use lanewright::Position;

use crate::arguments::free;

/// Whose fault an error is. Later versions may add kinds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// There is no error: the pointer is NULL.
    None = 0,
    /// An option or an argument is wrong.
    Options = 1,
    /// The module is not valid.
    Input = 2,
    /// The module is valid, but Lanewright cannot compile or load it.
    Unsupported = 3,
    /// A symbol is missing, or is defined twice.
    Link = 4,
    /// The operating system has refused something.
    System = 5,
    /// Lanewright is at fault.
    Internal = 6,
}

/// Why a call failed.
pub struct Error {
    kind: ErrorKind,
    message: CString,
    line: usize,
    column: usize,
    module: usize,
}

pub type Outcome<T> = Result<T, Error>;

impl Error {
    fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = CString::new(message.to_string().replace('\0', "\\00")).unwrap_or_default();
        Self { kind, message, line: 0, column: 0, module: 0 }
    }

    pub(crate) fn misuse(message: impl Display) -> Self {
        Self::new(ErrorKind::Options, message)
    }
}

impl From<lanewright::Error> for Error {
    fn from(error: lanewright::Error) -> Self {
        let kind = match error.kind() {
            lanewright::ErrorKind::Options => ErrorKind::Options,
            lanewright::ErrorKind::Input => ErrorKind::Input,
            lanewright::ErrorKind::Unsupported => ErrorKind::Unsupported,
            lanewright::ErrorKind::Link => ErrorKind::Link,
            lanewright::ErrorKind::System => ErrorKind::System,
            _ => ErrorKind::Internal,
        };
        let (line, column) = match error.position() {
            Some(&Position::Text { line, column, .. }) => (line, column),
            _ => (0, 0),
        };
        Self { line, column, module: error.module().unwrap_or(0), ..Self::new(kind, error) }
    }
}

/// The body of every function that can fail. What it borrows from C is never left half changed.
pub fn guard(action: impl FnOnce() -> Outcome<()>) -> *mut Error {
    let outcome = catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let reason = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        Err(Error::new(ErrorKind::Internal, format_args!("internal error: {reason}")))
    });
    outcome.err().map_or(ptr::null_mut(), |error| Box::into_raw(Box::new(error)))
}

/// Whose fault it is.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_error_kind(error: Option<&Error>) -> ErrorKind {
    error.map_or(ErrorKind::None, |error| error.kind)
}

/// What is wrong and where, in UTF-8. It lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// The line in the module's text, from 1, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_error_line(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.line)
}

/// The column in that line, from 1, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_error_column(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.column)
}

/// Which of several modules could not be compiled, from 0.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_error_module(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.module)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_error_free(error: *mut Error) {
    // SAFETY: the caller gives back its own error.
    unsafe { free(error) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        // SAFETY: the guard has made this box.
        let error = unsafe { Box::from_raw(guard(|| panic!("{} broke", "something"))) };
        assert_eq!(error.kind, ErrorKind::Internal);
        assert_eq!(&*error.message, c"internal error: something broke");
    }
}
