//! The sections of an [`ExceptionIndex`]: an index and a table for each section of code.

use lanewright_support::Align;

use crate::object_file::{PlacedFixup, UnwindEntry};
use crate::symbol::Definition;
use crate::{
    Binding, ExceptionIndex, FixupKind, Name, Object, SectionId, SectionSpec, Symbol, SymbolId,
};

const WORD: Align = Align::covering(4);

impl Object<'_> {
    pub(crate) fn add_exception_index(&mut self, format: &ExceptionIndex) {
        let routines = format
            .routines
            .map(|name| self.symbols.push(Symbol::new(Name::Given(name), Binding::Global)));
        let mut indices = vec![SectionId::NONE; self.sections.all.len()];
        for UnwindEntry { start, rows, handler, .. } in std::mem::take(&mut self.unwind) {
            let Definition::At(code, _) = self.symbols[start].definition else {
                unreachable!("a function has a place")
            };
            let group = self.spec_of(code).group;
            let mut words = handler.map(|handler| handler.table);
            if words.is_none() && rows.len() > 4 {
                let (table, symbol) = (
                    self.section(SectionSpec { group, ..format.table }),
                    Symbol::new(Name::Given(b""), Binding::Temporary),
                );
                let symbol = *words.insert(self.symbols.push(symbol));
                self.switch_to(table);
                self.align(WORD);
                self.define(symbol);
                self.bytes(rows);
            }
            if indices[code.index()] == SectionId::NONE {
                indices[code.index()] =
                    self.sections.add_linked(SectionSpec { group, ..format.index }, code);
            }
            self.switch_to(indices[code.index()]);
            self.align(WORD);
            if handler.is_none()
                && let Some(&routine) = routines.get(usize::from(rows[3] ^ 0x80))
            {
                self.fixup_here(format.dependency, routine);
            }
            for symbol in [start].into_iter().chain(words) {
                self.fixup_here(format.distance, symbol);
                self.zeros(4);
            }
            if words.is_none() {
                self.bytes(rows);
            }
        }
    }

    fn fixup_here(&mut self, kind: FixupKind, symbol: SymbolId) {
        self.fixups.push(PlacedFixup {
            section: self.current,
            offset: self.offset(),
            kind,
            symbol,
            addend: 0,
        });
    }
}
