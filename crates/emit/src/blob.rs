//! What a worker keeps of each function: plain data in a few growing vectors.
//!
//! A blob knows nothing of any other, and numbers what it refers to by itself.

use std::ops::Range;

use lanewright_mc::Fixup;
use lanewright_mir::{Features, Function, GlobalId, JumpTableId, SymbolId, SymbolTarget};
use lanewright_support::{Align, IdVec, Span};

use crate::Referent;

/// The labels that the compiler makes up, on which the workers' text and the merge agree.
pub(crate) mod names {
    use lanewright_mc::Name;
    use lanewright_mir::GlobalId;

    /// A private symbol at the start of a global.
    pub fn start(global: GlobalId) -> Name<'static> {
        Name::Numbered("start", global.0, 0)
    }

    pub fn block(function: GlobalId, block: u32) -> Name<'static> {
        Name::Numbered("BB", function.0, block)
    }

    pub fn label(function: GlobalId, label: u32) -> Name<'static> {
        Name::Numbered("label", function.0, label)
    }

    pub fn constant(function: GlobalId, reference: u32) -> Name<'static> {
        Name::Numbered("CPI", function.0, reference)
    }

    pub fn place(function: GlobalId, reference: u32) -> Name<'static> {
        Name::Numbered("place", function.0, reference)
    }

    /// The function's start, or the end of one of its calls.
    pub fn site(function: GlobalId, number: u32) -> Name<'static> {
        Name::Numbered("site", function.0, number)
    }

    /// The instruction at a position in the layout.
    pub fn mark(function: GlobalId, position: u32) -> Name<'static> {
        Name::Numbered("mark", function.0, position)
    }

    pub fn handlers(function: GlobalId) -> Name<'static> {
        Name::Numbered("handlers", function.0, 0)
    }

    /// A word that holds the address of a global.
    pub fn pointer(global: GlobalId) -> Name<'static> {
        Name::Numbered("pointer", global.0, 0)
    }

    pub fn jump_table(function: GlobalId, reference: u32) -> Name<'static> {
        Name::Numbered("JTI", function.0, reference)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reference {
    Global(GlobalId),
    /// The same, but never through a private alias.
    Exact(GlobalId),
    /// A word that holds its address.
    Pointer(GlobalId),
    /// A name in `data`.
    External(Span),
    Label {
        function: GlobalId,
        label: u32,
    },
    /// Bytes in `data`.
    Constant(Span, Align),
    /// Entries of `jump_targets`.
    JumpTable(Span),
    /// An offset in the function's own code.
    Place(u32),
    /// A mapping symbol at such an offset, to which nothing refers.
    Mark(&'static [u8], u32),
}

/// One function. Its spans are in the vectors of the same names in [`Blobs`].
#[derive(Clone, Debug)]
pub(crate) struct Blob {
    pub global: GlobalId,
    pub features: Features,
    /// Whether it has inline assembly, which makes it text in any kind of file.
    pub has_assembly: bool,
    pub has_variant_convention: bool,
    pub code: Range<usize>,
    pub references: Span,
    pub fixups: Span,
    pub labels: Span,
    /// Encoded rows, in `data`.
    pub unwind: Option<Span>,
    pub handlers: Option<HandlerTable>,
}

/// What the function's personality reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HandlerTable {
    /// A position among the function's references.
    pub personality: u32,
    /// Bytes or text, in `data`.
    pub contents: Span,
    pub fixups: Span,
}

/// The functions that one worker has emitted.
#[derive(Debug, Default)]
pub struct Blobs {
    pub(crate) functions: Vec<Blob>,
    /// Instructions, encoded or as text.
    pub(crate) code: Vec<u8>,
    /// A fixup's symbol is a position among its function's references.
    pub(crate) fixups: Vec<Fixup<u32>>,
    /// The label of each block whose address is taken, and in encoded code its offset.
    pub(crate) labels: Vec<(u32, u32)>,
    pub(crate) recorder: Recorder,
    /// All that any of the functions may use.
    pub(crate) features: Features,
    pub(crate) has_trampolines: bool,
}

/// Collects what functions refer to. Only what an emitted instruction names is kept.
#[derive(Debug, Default)]
pub(crate) struct Recorder {
    pub references: Vec<Reference>,
    pub data: Vec<u8>,
    /// In encoded code the offsets of blocks, and in text their numbers.
    pub jump_targets: Vec<u32>,
    /// Where the current function's references start, and the numbers that it has given out.
    first: usize,
    symbols: IdVec<SymbolId, Option<u32>>,
    tables: IdVec<JumpTableId, Option<u32>>,
}

impl Recorder {
    pub fn start(&mut self, function: &Function) {
        self.first = self.references.len();
        self.symbols.reset(function.symbols.len(), None);
        self.tables.reset(function.jump_tables.len(), None);
    }

    /// The references of the current function.
    pub fn current(&self) -> Span {
        Span::since(self.first, &self.references)
    }

    /// Adds one, and returns its position among them.
    pub fn add(&mut self, reference: Reference) -> u32 {
        self.references.push(reference);
        self.current().len - 1
    }

    /// The position among them of `referent`, as a fixup at `offset` means it.
    pub fn refer(&mut self, function: &Function, referent: Referent, offset: u32) -> u32 {
        let next = self.current().len;
        let symbol = match referent {
            Referent::Symbol(symbol) => symbol,
            Referent::Earlier(distance) => {
                return self.add(Reference::Place(offset - u32::from(distance)));
            }
            Referent::Runtime(name) => {
                self.references.push(Reference::External(Span::push(&mut self.data, name.bytes())));
                return next;
            }
        };
        let target = function.symbols[symbol].target;
        let known = match target {
            SymbolTarget::JumpTable(table) => &mut self.tables[table],
            _ => &mut self.symbols[symbol],
        };
        if let Some(number) = *known {
            return number;
        }
        *known = Some(next);
        let mut copy =
            |span: Span| Span::push(&mut self.data, span.of(&function.bytes).iter().copied());
        self.references.push(match target {
            SymbolTarget::Global(global) => Reference::Global(global),
            SymbolTarget::External(name) => Reference::External(copy(name)),
            SymbolTarget::Label { function, label } => Reference::Label { function, label },
            SymbolTarget::Constant(bytes, align) => Reference::Constant(copy(bytes), align),
            SymbolTarget::JumpTable(table) => {
                let blocks = function.jump_tables[table].of(&function.jump_targets);
                let numbers = blocks.iter().map(|block| block.0);
                Reference::JumpTable(Span::push(&mut self.jump_targets, numbers))
            }
        });
        next
    }
}
