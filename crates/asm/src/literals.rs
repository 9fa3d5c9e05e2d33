//! Literal pools: the values that `ldr x0, =value` loads, until `.ltorg` or the end of their section.

use lanewright_support::Align;

use crate::sections::SectionId;
use crate::{Assembler, Result, SymbolId, Value};

pub(crate) struct Literal {
    section: SectionId,
    size: u8,
    value: Value,
    label: SymbolId,
}

impl Assembler<'_> {
    /// The label of `size` bytes that hold `value`, in the next pool of the current section.
    pub fn literal(&mut self, size: u8, value: Value) -> SymbolId {
        let wanted = (self.current, size, value);
        let known =
            self.literals.iter().find(|each| (each.section, each.size, each.value) == wanted);
        known.map(|each| each.label).unwrap_or_else(|| {
            let label = self.symbols.add(".L", crate::symbols::Definition::Undefined);
            self.literals.push(Literal { section: self.current, size, value, label });
            label
        })
    }

    pub(crate) fn write_pool(&mut self) -> Result {
        let current = self.current;
        let due: Vec<_> = self.literals.extract_if(.., |each| each.section == current).collect();
        for Literal { size, value, label, .. } in due {
            self.align_with(Align::covering(size.into()), Some(0), u64::MAX);
            self.define(label)?;
            self.value(size, value);
        }
        Ok(())
    }

    pub(crate) fn write_pools(&mut self) -> Result {
        while let Some(first) = self.literals.first() {
            self.current = first.section;
            self.write_pool()?;
        }
        Ok(())
    }
}
