//! Decides for each fixup and each symbolic value whether it is known now or left to the linker.

use crate::object_file::{Item, PlacedFixup};
use crate::symbol::Definition;
use crate::{Error, Object, SectionId, SymbolId, SymbolKind, Value, elf};

/// What becomes of a fixup.
pub(crate) enum Outcome {
    Distance(i64),
    /// A relocation against a section's symbol, with this addend.
    Section(SectionId, i64),
    /// A relocation against the fixup's own symbol.
    Symbol,
}

/// The first `size` bytes of `value` belong at an offset in a section.
pub(crate) struct Patch {
    pub section: SectionId,
    pub offset: u64,
    pub size: u8,
    pub value: i64,
}

impl Object<'_> {
    /// Gives every equated symbol the place that it stands for and, as assemblers do, the size
    /// of what starts there unless it has its own.
    pub(crate) fn place_equated(&mut self) -> Result<(), Error> {
        for id in self.symbols.ids() {
            let Definition::Equated(target, offset) = self.symbols[id].definition else { continue };
            if offset == 0 && self.symbols[id].size == 0 {
                self.symbols[id].size = self.symbols[target].size;
            }
            let (mut definition, mut total) = (self.symbols[id].definition, 0i64);
            // Only a cycle has more links than there are symbols.
            for _ in 0..self.symbols.len() {
                let Definition::Equated(target, offset) = definition else { break };
                (definition, total) = (self.symbols[target].definition, total.wrapping_add(offset));
            }
            let Definition::At(section, offset) = definition else {
                let name = self.symbols[id].display_name();
                return Err(Error(format!("the alias {name} of something with no place")));
            };
            self.symbols[id].definition =
                Definition::At(section, offset.wrapping_add_signed(total));
        }
        Ok(())
    }

    /// Turns each symbolic value into a fixup or, if it is a known distance, into a patch.
    pub(crate) fn lower_values(&mut self) -> Result<Vec<Patch>, Error> {
        let (mut section, mut patches) = (SectionId::NONE, Vec::new());
        for &item in &self.items {
            let (offset, Value { size, symbol, base, mut addend }) = match item {
                Item::Switch(next) => {
                    section = next;
                    continue;
                }
                Item::Value(offset, value) => (offset, value),
                _ => continue,
            };
            let error = || {
                let name = self.symbols[symbol].display_name();
                Error(format!("a reference to {name} that no relocation can express"))
            };
            let kind = self.architecture.data_fixup(size, base.is_some());
            if let Some(base) = base {
                let Definition::At(home, from) = self.symbols[base].definition else {
                    return Err(error());
                };
                let pair = || self.architecture.difference_fixups(size);
                match self.symbols[symbol].definition {
                    _ if home == section && kind.is_some() => {
                        addend = addend.wrapping_add(offset.wrapping_sub(from) as i64);
                    }
                    Definition::At(other, to)
                        if other == home && (home != section || pair().is_none()) =>
                    {
                        let value = addend.wrapping_add(to.wrapping_sub(from) as i64);
                        patches.push(Patch { section, offset, size, value });
                        continue;
                    }
                    _ => {
                        let [add, subtract] = pair().ok_or_else(error)?;
                        let first = PlacedFixup { section, offset, kind: add, symbol, addend };
                        let second =
                            PlacedFixup { kind: subtract, symbol: base, addend: 0, ..first };
                        self.fixups.extend([first, second]);
                        continue;
                    }
                }
            }
            let kind = kind.ok_or_else(error)?;
            self.fixups.push(PlacedFixup { section, offset, kind, symbol, addend });
        }
        Ok(patches)
    }

    /// The place of a symbol whose address neither the linker nor the loader may choose.
    fn fixed_place(&self, symbol: SymbolId) -> Option<(SectionId, u64)> {
        let symbol = &self.symbols[symbol];
        let plain = !matches!(symbol.kind, SymbolKind::Ifunc | SymbolKind::ThreadLocal);
        match symbol.definition {
            Definition::At(section, offset) if plain && symbol.is_local() => {
                Some((section, offset))
            }
            _ => None,
        }
    }

    pub(crate) fn outcome(&self, fixup: &PlacedFixup) -> Outcome {
        let Some((section, offset)) = self.fixed_place(fixup.symbol) else {
            return Outcome::Symbol;
        };
        let place = fixup.addend.wrapping_add(offset as i64);
        let merged = self.spec_of(section).flags & elf::SHF_MERGE != 0;
        if section == fixup.section && self.architecture.is_distance(fixup.kind) {
            Outcome::Distance(place.wrapping_sub(fixup.offset as i64))
        } else if self.architecture.needs_symbol(fixup.kind) || merged && fixup.addend != 0 {
            // The linker finds the piece of a merged section by the offset, and an addend could
            // point into a neighbour.
            Outcome::Symbol
        } else {
            Outcome::Section(section, place)
        }
    }
}
