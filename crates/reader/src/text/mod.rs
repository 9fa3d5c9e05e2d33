//! Reads LLVM IR text.
//!
//! Anything at the top level may be used before it is defined, so the module takes three steps:
//! [`outline`] finds where each entity is without parsing it, [`module`] parses them in the order
//! of their dependencies, and [`survey`] looks into the few bodies that add something to the
//! module. Every other body is first parsed when a worker asks for it.

mod attributes;
mod constants;
mod cursor;
mod debug;
mod debug_words;
mod function;
mod globals;
mod metadata;
mod mistaken_input;
mod module;
mod numbers;
mod outline;
mod parser;
mod skim;
mod survey;
mod types;

use std::sync::OnceLock;

use lanewright_ir::{BlockId, ComdatId, GlobalId, Name, TypeId, Value};
use lanewright_support::{IdVec, Span};
use rustc_hash::FxHashMap;

use crate::ReadError;
use attributes::AttributeGroup;
use cursor::Symbol;
use types::WrittenType;

pub use function::BodyParser;
pub use module::read_module;

/// The error is boxed so that a result fits in registers.
type Result<T, E = Box<ReadError>> = std::result::Result<T, E>;

#[cold]
fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T> {
    Err(Box::new(ReadError::in_text(offset, message)))
}

/// Gives a position to the bare messages of the type table.
trait Locate<T> {
    fn at(self, offset: usize) -> Result<T>;
}

impl<T> Locate<T> for Result<T, &'static str> {
    #[inline(always)]
    fn at(self, offset: usize) -> Result<T> {
        self.or_else(|message| fail(offset, message))
    }
}

/// What reading a body needs beyond the module. Shared between threads.
#[derive(Default)]
pub struct Index<'a> {
    input: &'a [u8],
    /// The address of each global is the module's constant with the same number.
    globals: FxHashMap<Symbol<'a>, GlobalId>,
    comdats: FxHashMap<Symbol<'a>, ComdatId>,
    /// Positions in `named_types`.
    type_names: FxHashMap<Symbol<'a>, usize>,
    /// `None` until the definition has been read.
    named_types: Vec<Option<WrittenType>>,
    attribute_groups: FxHashMap<u32, AttributeGroup>,
    /// The number of each metadata node and the offset of its definition, sorted.
    metadata: Vec<(u32, u32)>,
    /// The offset of what follows each `!llvm.dbg.cu =`.
    unit_lists: Vec<usize>,
    /// The offset of each attachment of a global that is a `!dbg`, in the order of the globals.
    debug_attachments: Vec<(GlobalId, usize)>,
    /// For each function with a body, its part of `parameters`.
    parameter_lists: IdVec<GlobalId, Span>,
    parameters: Vec<Parameter<'a>>,
    /// The intrinsics that are called without a declaration, by name and function type.
    undeclared_intrinsics: FxHashMap<(Name<'a>, TypeId), Value>,
    /// The blocks whose address is taken outside their function.
    exported_blocks: FxHashMap<(GlobalId, Symbol<'a>), BlockId>,
    /// Whether the syntax is from before LLVM 3.7, once a call has had to ask.
    is_oldest: OnceLock<bool>,
}

impl Index<'_> {
    pub fn has_debug_units(&self) -> bool {
        !self.unit_lists.is_empty()
    }
}

struct Parameter<'a> {
    name: Option<Symbol<'a>>,
    offset: usize,
}

/// A `blockaddress` whose label cannot be looked up yet.
struct BlockReference<'a> {
    function: GlobalId,
    label: Symbol<'a>,
    /// Of the label.
    offset: usize,
}

/// The constant that is the address of `global`.
#[inline]
fn address_of(global: GlobalId) -> Value {
    Value::module_constant(global.0 as usize)
}
