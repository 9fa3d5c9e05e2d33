//! The assembler layer: code with labels and fixups, unwind tables, sections and symbols.
//!
//! [`Code`] lays out one stretch of instructions and relaxes its branches. An [`Object`] collects
//! such stretches and data in sections, and is written as ELF or as assembly text.
//!
//! Internal to Lanewright, with no stable interface.

mod architecture;
pub mod assembled;
mod assembly;
mod code;
mod elf_file;
mod exception_index;
mod object_file;
mod relocations;
mod section;
mod symbol;
pub mod text;
pub mod unwind;

pub use architecture::{Architecture, Attributes, BranchForm, ExceptionIndex, FixupKind, Format};
pub use code::{Code, Fixup, Label};

/// The numbers of ELF.
pub mod elf {
    pub use object::elf::*;

    pub const R_AARCH64_PLT32: u32 = 314;
}
pub use object_file::{Error, Handler, Object, Value};
pub use section::{Group, GroupId, SectionId, SectionName, SectionSpec};
pub use symbol::{Binding, Name, Symbol, SymbolId, SymbolKind};
