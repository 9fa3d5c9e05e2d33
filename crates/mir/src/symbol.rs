//! References from code to things that get their address later.

use lanewright_support::{Align, Span, define_id};

use crate::GlobalId;

define_id! {
    pub struct SymbolId;
    pub struct JumpTableId;
}

/// How a symbol is reached (through the GOT, as a thread offset, …): an index into
/// [`Machine::modifiers`](crate::Machine::modifiers).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifier(pub u8);

impl Modifier {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolTarget {
    Global(GlobalId),
    /// A routine or variable of the runtime library, named by some of the function's bytes.
    /// If the module has a global of that name, this is that global.
    External(Span),
    /// The block of `function` that has this [`label`](crate::Block::label).
    Label {
        function: GlobalId,
        label: u32,
    },
    /// Read-only data: some of the function's bytes.
    Constant(Span, Align),
    JumpTable(JumpTableId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub target: SymbolTarget,
    pub offset: i64,
    pub modifier: Modifier,
}

impl From<SymbolTarget> for Symbol {
    fn from(target: SymbolTarget) -> Self {
        Self { target, offset: 0, modifier: Modifier::NONE }
    }
}
