//! Machine IR as text, at every stage. `docs/machine-ir.md` describes the format.
//!
//! The text holds everything that later passes read, so compiling can stop at it and resume from
//! it. Registers, blocks and jump tables are numbered in the order of their appearance, which makes
//! printing what was parsed a fixed point.

mod keywords;
mod parse;
mod print;
mod scanner;

use std::fmt;

pub use parse::parse;
pub use print::{Printer, floating_in_use};

/// The first word of the text, and the version that follows it.
const MAGIC: &str = "machine-ir";
const VERSION: u32 = 1;

/// Whether `input` is machine IR, judging by its first line that is not blank or a comment.
pub fn is_machine_ir(input: &[u8]) -> bool {
    let mut scanner = scanner::Scanner::new(input);
    scanner.skip_blank_lines();
    scanner.eat_word(MAGIC)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}
