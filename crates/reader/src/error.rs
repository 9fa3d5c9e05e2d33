//! What is wrong with an input, and where.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    /// A byte of the input.
    Text { offset: usize },
    /// A byte of the input, and the function whose body was being read.
    Bitcode { function: Option<String>, offset: usize },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub message: String,
    pub position: Position,
}

impl ReadError {
    pub fn in_text(offset: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), position: Position::Text { offset } }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bitcode { function: Some(function), offset } => {
                write!(f, "in function '{function}' at byte {offset}")
            }
            Self::Text { offset } | Self::Bitcode { offset, .. } => write!(f, "at byte {offset}"),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.position)
    }
}

impl std::error::Error for ReadError {}
