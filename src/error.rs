//! Why a compilation failed.

use std::fmt;

use lanewright_reader::ReadError;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options name something that does not exist, or do not fit the input.
    Options,
    /// The input is not valid.
    Input,
    /// The input is valid, but Lanewright cannot compile it.
    Unsupported,
    /// A symbol is missing, or is defined twice.
    Link,
    /// The operating system has refused something, such as memory.
    System,
    /// One of Lanewright's checks of its own work failed.
    Internal,
}

/// A place in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// A place in text.
    Text {
        /// In bytes from the start.
        offset: usize,
        /// From 1.
        line: usize,
        /// From 1, in characters.
        column: usize,
    },
    /// A place in bitcode.
    Bitcode {
        /// In bytes from the start.
        offset: usize,
        /// The function whose body this is in.
        function: Option<String>,
    },
}

/// A failed compilation. If several things are wrong, this is the first in the module's order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    module: Option<usize>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), position: None, module: None }
    }

    pub(crate) fn reading(input: &[u8], error: ReadError) -> Self {
        Self::new(ErrorKind::Input, error.message).at(input, error.position)
    }

    pub(crate) fn at(self, input: &[u8], position: lanewright_reader::Position) -> Self {
        let position = match position {
            lanewright_reader::Position::Bitcode { function, offset } => {
                Position::Bitcode { offset, function }
            }
            lanewright_reader::Position::Text { offset } => {
                let before = &input[..offset.min(input.len())];
                let mut lines = before.rsplit(|&byte| byte == b'\n');
                let column =
                    1 + String::from_utf8_lossy(lines.next().unwrap_or_default()).chars().count();
                Position::Text { offset: before.len(), line: 1 + lines.count(), column }
            }
        };
        Self { position: Some(position), ..self }
    }

    #[cfg(feature = "jit")]
    pub(crate) fn in_module(self, module: usize) -> Self {
        Self { module: Some(module), ..self }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, without the position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where in the input it is wrong, if at one place.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// Which of the modules that the JIT was given is wrong, from 0, if it is one of them.
    pub fn module(&self) -> Option<usize> {
        self.module
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text { line, column, .. } => write!(f, "line {line}, column {column}"),
            Self::Bitcode { offset, function: None } => write!(f, "byte {offset}"),
            Self::Bitcode { offset, function: Some(function) } => {
                write!(f, "function '{function}', byte {offset}")
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.position.iter().try_for_each(|position| write!(f, " ({position})"))
    }
}

impl std::error::Error for Error {}
