//! A module's code and data as an object or as assembly text.
//!
//! [`lower_module`] makes the machine-level module. Each worker's [`Emitter`] turns finished
//! functions into position-independent blobs. [`merge`] takes them in module order, and only then
//! numbers symbols and shares constants, so the output does not depend on which worker did what.
//!
//! Internal to Lanewright, with no stable interface.

mod blob;
mod function;
mod globals;
mod handlers;
mod inline;
mod merge;
mod sections;
mod tables;
mod target;

pub use blob::Blobs;
pub use function::{Emitter, frame_rows};
pub use globals::lower_module;
pub use merge::{assembly_part, merge, merge_with};
pub use tables::{Content, Field, Table, TableEnd};
pub use target::{Code, Emission, Listing, Referent};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileType {
    #[default]
    Object,
    Assembly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub file_type: FileType,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,
}
