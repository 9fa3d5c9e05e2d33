//! Symbols by their names, and the numbered labels that may be defined again and again.

use lanewright_mc::{Binding, SymbolKind, elf};
use lanewright_support::{Align, IdVec, define_id};
use rustc_hash::FxHashMap;

use crate::expression::{Operator, Value};
use crate::sections::Place;

define_id! {
    pub struct SymbolId;
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition {
    Undefined,
    Label(Place),
    Equal(Value),
    /// An operation that has to wait for the layout.
    Operation(Operator, Value, Value),
    Common(Align),
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub name: Box<str>,
    /// Whether the name means this symbol, and not a later one or none.
    pub is_named: bool,
    pub definition: Definition,
    pub binding: Option<Binding>,
    pub kind: SymbolKind,
    pub visibility: u8,
    pub variant_convention: bool,
    pub is_weak_reference: bool,
    /// With the offset of the statement that gives it.
    pub size: Option<(Value, usize)>,
}

#[derive(Default)]
pub(crate) struct Symbols {
    pub all: IdVec<SymbolId, Symbol>,
    by_name: FxHashMap<Box<str>, SymbolId>,
    /// For each number, the last label and the next.
    numbered: FxHashMap<u128, [Option<SymbolId>; 2]>,
}

impl Symbols {
    /// A symbol that no name leads to.
    pub fn add(&mut self, name: &str, definition: Definition) -> SymbolId {
        self.all.push(Symbol {
            name: name.into(),
            is_named: false,
            definition,
            binding: None,
            kind: SymbolKind::Unknown,
            visibility: elf::STV_DEFAULT,
            variant_convention: false,
            is_weak_reference: false,
            size: None,
        })
    }

    pub fn named(&mut self, name: &str) -> SymbolId {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let id = self.add(name, Definition::Undefined);
            self.all[id].is_named = true;
            self.by_name.insert(name.into(), id);
            id
        })
    }

    /// Moves a name to a new, undefined symbol. What has used the old one keeps its value.
    pub fn renew(&mut self, old: SymbolId) -> SymbolId {
        let symbol = Symbol { definition: Definition::Undefined, ..self.all[old].clone() };
        (self.all[old].is_named, self.all[old].binding) = (false, Some(Binding::Temporary));
        self.by_name.insert(symbol.name.clone(), self.all.next_id());
        self.all.push(symbol)
    }

    pub fn last_numbered(&self, number: u128) -> Option<SymbolId> {
        self.numbered.get(&number)?[0]
    }

    pub fn next_numbered(&mut self, number: u128) -> SymbolId {
        let known = self.numbered.get(&number).and_then(|labels| labels[1]);
        let next = known.unwrap_or_else(|| self.add(&format!(".L{number}"), Definition::Undefined));
        self.numbered.entry(number).or_default()[1] = Some(next);
        next
    }

    /// The symbol for a label `number:`.
    pub fn pass_numbered(&mut self, number: u128) -> SymbolId {
        let label = self.next_numbered(number);
        self.numbered.insert(number, [Some(label), None]);
        label
    }
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Undefined)
    }

    /// Whether neither the linker nor the loader may choose what it stands for.
    pub fn is_fixed(&self) -> bool {
        !matches!(self.binding, Some(Binding::Global | Binding::Weak))
            && self.kind != SymbolKind::Ifunc
    }
}
