//! The assembler: text in GNU syntax to sections, symbols and relocations.
//!
//! An instruction is matched against the syntax of the target's rows and then goes through the
//! compiler's own encoder. A target's [`Dialect`] parses its kinds of operand.
//!
//! The text is read once, unless an instruction or a directive needs a number that only the layout
//! gives. That is guessed, and the text is read again until every guess is right.
//!
//! Internal to Lanewright, with no stable interface.

mod aliases;
mod assembler;
mod cursor;
mod data;
mod dialect;
mod directives;
mod expression;
mod frames;
mod layout;
mod listing;
mod literals;
mod macros;
mod matcher;
mod output;
mod reach;
mod reader;
mod rows;
mod sections;
mod source;
mod symbols;

pub use assembler::Assembler;
pub use cursor::{Cursor, Fault, Result};
pub use dialect::{Dialect, FarBranch, Syntax, Target, change_word, fits_signed, pad_with_words};
pub use expression::Value;
pub use matcher::Table;
pub use reach::Reach;
pub use rows::{Hole, Rows};
pub use symbols::SymbolId;

use lanewright_mc::assembled::Assembled;
use lanewright_mir::Features;

use crate::reader::Reader;

/// Guesses that have not settled by then chase each other.
const MOST_PASSES: usize = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub features: Features,
    /// Whether the text is only a part of its object, whose other part may define any symbol.
    pub is_part: bool,
    /// Whether to list the statements with their encodings.
    pub listing: bool,
    /// Where `.include` and `.incbin` look after the working directory.
    pub directories: &'a [std::path::PathBuf],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

pub struct Output {
    pub assembled: Assembled,
    /// Those of the options, with what directives have added.
    pub features: Features,
    pub listing: Vec<u8>,
}

pub fn assemble(
    target: &dyn Target,
    source: &[u8],
    options: Options,
) -> std::result::Result<Output, Error> {
    let text = source::clean(source, target.dialect().syntax());
    let locate = |Error { offset, message }| Error {
        offset: text.char_indices().take_while(|&(at, _)| at < offset).count(),
        message,
    };
    let mut known = Default::default();
    for _ in 0..MOST_PASSES {
        let mut dialect = target.dialect();
        let mut assembler = Assembler::new(target, dialect.syntax(), options, known);
        Reader::new(&mut assembler, &mut *dialect).read_file(&text).map_err(locate)?;
        assembler.lay_out(&*dialect).map_err(locate)?;
        match assembler.correct_guesses().map_err(locate)? {
            Some(better) => known = better,
            None => return assembler.finish(&*dialect).map_err(locate),
        }
    }
    Err(Error { offset: 0, message: "sizes and the values that they decide never settle".into() })
}

impl Output {
    /// As an object of its own.
    pub fn write_elf(
        &self,
        target: &dyn Target,
    ) -> std::result::Result<Vec<u8>, lanewright_mc::Error> {
        let attributes = target.attributes(self.features);
        let mut object =
            lanewright_mc::Object::new(target, &attributes, &self.assembled.source_name);
        let inclusion = object.include(&self.assembled);
        object.complete(inclusion)?;
        object.write_elf()
    }
}
