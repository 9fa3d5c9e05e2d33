//! How a pass refuses valid input that it cannot compile.

use std::fmt;

/// A construct that Lanewright cannot compile. The driver adds the function and the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(Box<str>);

impl Unsupported {
    /// `construct` is a noun phrase, such as "inline assembly with instructions".
    #[cold]
    pub fn new(construct: impl fmt::Display) -> Self {
        Self(construct.to_string().into())
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}
