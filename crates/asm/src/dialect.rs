//! What the assembler needs from a target.

use lanewright_emit::Emission;
use lanewright_mc::{FixupKind, Format};

use crate::{Assembler, Cursor, Result};

pub trait Target: Emission {
    /// The state in which a file starts.
    fn dialect(&self) -> Box<dyn Dialect>;
}

#[derive(Debug)]
pub struct Syntax {
    /// What starts a comment anywhere in a line.
    pub comment: &'static str,
    /// The bytes of a `.word`.
    pub word: u8,
    /// Whether `.align` counts bytes, and not their logarithm.
    pub aligns_bytes: bool,
    /// What may follow a symbol, as `@plt` or `(plt)`. A [`Value`](crate::Value) numbers them from one.
    pub modifiers: &'static [&'static str],
    pub modifiers_in_parentheses: bool,
}

/// How a branch is written if only the linker knows its target.
#[derive(Clone, Copy, Debug)]
pub struct FarBranch {
    pub form: u8,
    /// The distance at which the field is zero.
    pub distance: i64,
    /// Where the field starts.
    pub offset: u8,
    pub kind: FixupKind,
    pub addend: i64,
}

pub trait Dialect {
    fn syntax(&self) -> &'static Syntax;

    fn instruction(&mut self, a: &mut Assembler, line: &str) -> Result;

    /// Carries out a directive of the target's own, and says whether it is one.
    fn directive(&mut self, a: &mut Assembler, name: &str, cursor: &mut Cursor) -> Result<bool>;

    /// Called at the end of the text.
    fn finish(&mut self, _: &mut Assembler) -> Result {
        Ok(())
    }

    /// Takes the name of a register, and gives its number in unwind tables.
    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u16>;

    /// Appends `size` bytes that do nothing if they are executed.
    fn pad(&self, a: &Assembler, size: usize, out: &mut Vec<u8>);

    fn far_branch(&self, kind: u8) -> FarBranch;

    /// How many of a branch's forms are open to code that has no register to spare.
    fn usable_forms(&self, format: &Format, kind: u8) -> usize {
        format.branches[usize::from(kind)].len()
    }

    /// The relocation for data that holds a symbol with a modifier.
    fn modified_data(&self, size: u8, modifier: &str, is_relative: bool) -> Option<FixupKind>;

    /// Whether the field holds the distance to its symbol, and can be filled if that is known.
    fn is_distance(&self, kind: FixupKind) -> bool;

    /// Puts a distance or a number in its field, if it fits.
    fn fill(&self, kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()>;

    /// The relocation that gives the distance to what `kind` gives the address of.
    fn relative_twin(&self, _: FixupKind) -> Option<FixupKind> {
        None
    }

    /// Whether an object file can ask the linker for this.
    fn can_relocate(&self, _: FixupKind, _addend: i64) -> bool {
        true
    }

    fn is_thread_local(&self, kind: FixupKind) -> bool;
}

pub fn fits_signed(value: i64, bits: u32) -> bool {
    value << (64 - bits) >> (64 - bits) == value
}

/// Rewrites the instruction word at the start of `field`.
pub fn change_word(field: &mut [u8], change: impl FnOnce(u32) -> u32) {
    let word = field.first_chunk_mut().expect("a field is in its section");
    *word = change(u32::from_le_bytes(*word)).to_le_bytes();
}

/// [`Dialect::pad`] where every instruction is one word.
pub fn pad_with_words(nop: u32, size: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + size % 4, 0);
    out.extend(nop.to_le_bytes().repeat(size / 4));
}
