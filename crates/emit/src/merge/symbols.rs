//! The symbols of globals, and of what else code and data refer to.

use lanewright_mc::{Binding, Name, Symbol, SymbolId, SymbolKind, elf};
use lanewright_mir::{Global, GlobalId, GlobalKind, Linkage, Module, Visibility};

use super::{Merger, symbol_of};
use crate::blob::names;

pub(super) fn describe<'a>(module: &Module, global: &'a Global) -> Symbol<'a> {
    let binding = match global.linkage {
        Linkage::Weak => Binding::Weak,
        Linkage::Internal if global.is_definition() => Binding::Local,
        Linkage::Private if global.is_definition() => Binding::Temporary,
        _ => Binding::Global,
    };
    let mut symbol = Symbol::new(Name::Given(&global.name), binding);
    symbol.visibility = match global.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    let original = match global.kind {
        GlobalKind::Alias { target, .. } => &module.globals[target],
        _ => global,
    };
    symbol.variant_convention = original.variant_convention;
    symbol.kind = match original.kind {
        _ if global.tls.is_some() => SymbolKind::ThreadLocal,
        GlobalKind::Function => SymbolKind::Function,
        GlobalKind::Variable(_) => SymbolKind::Object,
        GlobalKind::Ifunc { .. } => SymbolKind::Ifunc,
        _ => SymbolKind::Unknown,
    };
    symbol
}

impl<'a> Merger<'a> {
    pub(super) fn temporary(&mut self, name: Name<'a>) -> SymbolId {
        self.object.symbols.push(Symbol::new(name, Binding::Temporary))
    }

    /// The symbol by which a pc-relative reference reaches `global`.
    pub(super) fn near(&self, global: GlobalId) -> SymbolId {
        let alias = self.starts[global].filter(|_| self.module.has_local_alias(global));
        alias.unwrap_or(symbol_of(global))
    }

    pub(super) fn label(&mut self, function: GlobalId, label: u32) -> SymbolId {
        *self.labels.entry((function, label)).or_insert_with(|| {
            self.object.symbols.push(Symbol::new(names::label(function, label), Binding::Temporary))
        })
    }

    /// The runtime library has few names, so each can afford a search.
    pub(super) fn external(&mut self, name: &'a [u8]) -> SymbolId {
        *self.externals.entry(name).or_insert_with(|| {
            match self.module.globals.iter().find(|(_, global)| *global.name == *name) {
                Some((global, _)) => symbol_of(global),
                None => self.object.symbols.push(Symbol::new(Name::Given(name), Binding::Global)),
            }
        })
    }

    /// Gives an address to the labels of blocks that were removed as unreachable.
    pub(super) fn place_lost_labels(&mut self) {
        // Only definitions change here, so the order of the map does not show in the output.
        for (&(function, _), &label) in &self.labels {
            if !self.object.symbols[label].is_defined() {
                let start = self.starts[function].unwrap_or(symbol_of(function));
                self.object.equate(label, start, 0, 0);
            }
        }
    }
}
