//! An object file while it is put together: a list of items, as an assembler would read them.
//!
//! Contents are borrowed, so code is copied once, from its worker into the output.

use std::fmt;

use lanewright_support::{Align, IdVec};

use crate::section::Sections;
use crate::symbol::Definition;
use crate::{
    Architecture, Attributes, Binding, Fixup, FixupKind, Group, GroupId, Name, SectionId,
    SectionSpec, Symbol, SymbolId, SymbolKind, elf,
};

/// Something that an object file cannot hold, as a noun phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// `size` bytes of data that hold `symbol - base + addend`.
///
/// Without [`Architecture::difference_fixups`], the base must be in the section of the data or in
/// that of the symbol.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub size: u8,
    pub symbol: SymbolId,
    pub base: Option<SymbolId>,
    pub addend: i64,
}

/// Items with contents have their offset in the section.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item<'a> {
    Switch(SectionId),
    Align(u64, Align),
    Define(SymbolId),
    End(SymbolId),
    Bytes(u64, &'a [u8]),
    Zeros(u64),
    Value(u64, Value),
    /// See [`Architecture::thread_offset`].
    ThreadOffset(SymbolId),
    /// With its addend. See [`Architecture::callee_distance`].
    CalleeDistance(SymbolId, i64),
    Text(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedFixup {
    pub section: SectionId,
    pub offset: u64,
    pub kind: FixupKind,
    pub symbol: SymbolId,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct UnwindEntry<'a> {
    pub start: SymbolId,
    pub size: u32,
    pub rows: &'a [u8],
    pub handler: Option<Handler>,
}

/// Whom the unwinder asks about a function.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    /// A pointer to the routine.
    pub personality: SymbolId,
    /// What the routine reads. With an [`ExceptionIndex`](crate::ExceptionIndex), this starts with
    /// the routine and the rows, and is all that counts.
    pub table: SymbolId,
}

pub struct Object<'a> {
    pub(crate) architecture: &'a dyn Architecture,
    pub(crate) attributes: &'a Attributes,
    pub(crate) source_name: &'a [u8],
    pub symbols: IdVec<SymbolId, Symbol<'a>>,
    pub groups: IdVec<GroupId, Group>,
    pub(crate) sections: Sections<'a>,
    pub(crate) items: Vec<Item<'a>>,
    pub(crate) fixups: Vec<PlacedFixup>,
    pub(crate) unwind: Vec<UnwindEntry<'a>>,
    pub(crate) current: SectionId,
}

impl<'a> Object<'a> {
    pub fn new(
        architecture: &'a dyn Architecture,
        attributes: &'a Attributes,
        source_name: &'a [u8],
    ) -> Self {
        Self {
            architecture,
            attributes,
            source_name: source_name.split(|&byte| byte == 0).next().unwrap_or_default(),
            symbols: IdVec::default(),
            groups: IdVec::default(),
            sections: Sections::default(),
            items: Vec::new(),
            fixups: Vec::new(),
            unwind: Vec::new(),
            current: SectionId::NONE,
        }
    }

    /// Makes room for about this many more items and fixups.
    pub fn reserve(&mut self, items: usize, fixups: usize) {
        self.items.reserve(items);
        self.fixups.reserve(fixups);
    }

    /// The section with this description, which is new if there is none yet.
    pub fn section(&mut self, spec: SectionSpec<'a>) -> SectionId {
        self.sections.intern(spec)
    }

    pub fn spec_of(&self, section: SectionId) -> &SectionSpec<'a> {
        &self.sections.all[section].spec
    }

    /// Makes `section` the one that contents go to.
    pub fn switch_to(&mut self, section: SectionId) {
        if std::mem::replace(&mut self.current, section) != section {
            self.items.push(Item::Switch(section));
        }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.sections.all[self.current].size
    }

    /// Takes `size` bytes and returns their offset. Sizes stop short of overflowing, at a size
    /// that no file can have.
    fn advance(&mut self, size: u64) -> u64 {
        let end = &mut self.sections.all[self.current].size;
        std::mem::replace(end, end.saturating_add(size).min(Self::TOO_LARGE))
    }

    pub(crate) const TOO_LARGE: u64 = 1 << 62;

    pub fn align(&mut self, align: Align) {
        if align > Align::ONE {
            let section = &mut self.sections.all[self.current];
            section.align = section.align.max(align);
            let padding = align.round_up(section.size) - section.size;
            let offset = self.advance(padding);
            self.items.push(Item::Align(offset, align));
        }
    }

    /// Puts `symbol` at the end of the current section.
    pub fn define(&mut self, symbol: SymbolId) {
        if self.symbols[symbol].kind == SymbolKind::Object
            && self.spec_of(self.current).flags & elf::SHF_EXECINSTR != 0
        {
            self.map(false);
        }
        self.define_inside(symbol, 0);
        self.items.push(Item::Define(symbol));
    }

    /// Puts `symbol` at `offset` in the code that comes next. If that is text, it has the label.
    pub fn define_inside(&mut self, symbol: SymbolId, offset: u32) {
        let offset = self.offset() + u64::from(offset);
        self.symbols[symbol].definition = Definition::At(self.current, offset);
    }

    /// Gives `symbol` the size of everything since its definition.
    pub fn end(&mut self, symbol: SymbolId) {
        if let Definition::At(_, start) = self.symbols[symbol].definition {
            self.symbols[symbol].size = self.offset() - start;
            self.items.push(Item::End(symbol));
        }
    }

    pub fn equate(&mut self, symbol: SymbolId, target: SymbolId, offset: i64, size: u64) {
        self.symbols[symbol].definition = Definition::Equated(target, offset);
        self.symbols[symbol].size = size;
    }

    /// Leaves it to the linker to allocate `symbol`.
    pub fn common(&mut self, symbol: SymbolId, size: u64, align: Align) {
        self.symbols[symbol].definition = Definition::Common(align);
        self.symbols[symbol].size = size;
    }

    /// Notes that a fixup or some text refers to `symbol`.
    pub fn refer_to(&mut self, symbol: SymbolId) {
        self.symbols[symbol].referenced = true;
    }

    pub fn bytes(&mut self, bytes: &'a [u8]) {
        let offset = self.advance(bytes.len() as u64);
        self.items.push(Item::Bytes(offset, bytes));
    }

    pub fn zeros(&mut self, size: u64) {
        if size > 0 {
            self.advance(size);
            self.items.push(Item::Zeros(size));
        }
    }

    pub fn value(&mut self, value: Value) {
        self.refer_to(value.symbol);
        let offset = self.advance(value.size.into());
        self.items.push(Item::Value(offset, value));
    }

    /// Appends where a thread-local variable is, if the architecture can say that.
    pub fn thread_offset(&mut self, symbol: SymbolId) {
        let Some((kind, _)) = self.architecture.thread_offset() else { return };
        let (section, offset) =
            (self.current, self.advance(self.architecture.format().pointer_size.into()));
        self.fixups.push(PlacedFixup { section, offset, kind, symbol, addend: 0 });
        self.items.push(Item::ThreadOffset(symbol));
    }

    /// Appends the distance to a function or to its entry in the PLT, if the architecture has that.
    pub fn callee_distance(&mut self, symbol: SymbolId, addend: i64) {
        let Some((kind, _)) = self.architecture.callee_distance() else { return };
        self.refer_to(symbol);
        let (section, offset) = (self.current, self.advance(4));
        self.fixups.push(PlacedFixup { section, offset, kind, symbol, addend });
        self.items.push(Item::CalleeDistance(symbol, addend));
    }

    /// Appends encoded instructions. An object that has any can only be written as ELF.
    pub fn code(&mut self, bytes: &'a [u8], fixups: impl Iterator<Item = Fixup<SymbolId>>) {
        self.map(true);
        self.data(bytes, fixups);
    }

    /// Says, by a mapping symbol if the target has them, whether instructions or data follow.
    fn map(&mut self, is_code: bool) {
        if let Some(code) = self.architecture.format().code_symbol
            && self.sections.all[self.current].in_code.replace(is_code) != Some(is_code)
        {
            let name = Name::Given(if is_code { code } else { b"$d" });
            let symbol = self.symbols.push(Symbol::new(name, Binding::Local));
            self.define_inside(symbol, 0);
        }
    }

    /// The same for what is not executed.
    pub fn data(&mut self, bytes: &'a [u8], fixups: impl Iterator<Item = Fixup<SymbolId>>) {
        let (section, start) = (self.current, self.offset());
        self.fixups.extend(fixups.map(|Fixup { offset, kind, symbol, addend }| PlacedFixup {
            section,
            offset: start + u64::from(offset),
            kind,
            symbol,
            addend,
        }));
        self.bytes(bytes);
    }

    /// Appends lines of assembly. An object that has any can only be written as text.
    pub fn text(&mut self, lines: &'a [u8]) {
        self.items.push(Item::Text(lines));
    }

    /// Describes how to unwind the `size` bytes of code at `start`.
    pub fn unwind(&mut self, start: SymbolId, size: u32, rows: &'a [u8], handler: Option<Handler>) {
        self.unwind.push(UnwindEntry { start, size, rows, handler });
    }
}
