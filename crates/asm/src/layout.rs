//! Gives every part its size. Branches and numbers of variable length only grow, so this ends.

use lanewright_mc::SymbolKind;

use crate::data::leb128;
use crate::sections::{Place, SectionId, Shape};
use crate::symbols::Definition;
use crate::{Assembler, Dialect, Error, SymbolId, Value};

/// A chain of branches that push each other out of reach takes a round for each link. After so
/// many, each branch gets its longest form.
const EXACT_ROUNDS: usize = 100;

impl Assembler<'_> {
    pub(crate) fn label_place(&self, symbol: SymbolId) -> Option<Place> {
        match self.symbols.all[symbol].definition {
            Definition::Label(place) => Some(place),
            _ => None,
        }
    }

    /// The offset that `value` has in `section`, unless that is for the linker to say.
    pub(crate) fn offset_in(&self, section: SectionId, value: Value) -> Option<i64> {
        let is_fixed = value.symbol.is_some_and(|symbol| self.symbols.all[symbol].is_fixed());
        let value = self.evaluate(value).filter(|value| is_fixed && value.base.is_none())?;
        let label = value.symbol.filter(|&id| self.symbols.all[id].kind != SymbolKind::Ifunc)?;
        let place = self.label_place(label).filter(|place| place.section == section)?;
        Some(value.addend.wrapping_add(self.offset_of(place) as i64))
    }

    pub(crate) fn lay_out(&mut self, dialect: &dyn Dialect) -> Result<(), Error> {
        self.is_laid_out = true;
        for round in 0.. {
            self.measure();
            let mut has_grown = false;
            for section in self.sections.ids() {
                for index in 0..self.sections[section].parts.len() {
                    has_grown |= self.grow(dialect, section, index, round >= EXACT_ROUNDS)?;
                }
            }
            if !has_grown {
                break;
            }
        }
        Ok(())
    }

    fn measure(&mut self) {
        for section in self.sections.values_mut() {
            let mut total = 0u64;
            for part in &mut section.parts {
                if let Shape::Align { align, most, .. } = part.shape {
                    let offset = part.at as u64 + total;
                    part.size = Some(align.round_up(offset) - offset)
                        .filter(|&size| size <= most)
                        .unwrap_or(0);
                }
                total = (total + part.size).min(1 << 62);
                part.total = total;
            }
        }
    }

    /// The bytes of a number of variable length, of which there are at least `least`.
    pub(crate) fn leb(&self, value: Value, signed: bool, least: u64) -> Option<Vec<u8>> {
        let (number, mut bytes) = (self.evaluate(value)?.as_number()?, Vec::new());
        let number = if signed { number.into() } else { (number as u64).into() };
        leb128(&mut bytes, number, signed.into(), least);
        Some(bytes)
    }

    fn grow(
        &mut self,
        dialect: &dyn Dialect,
        section: SectionId,
        index: usize,
        is_late: bool,
    ) -> Result<bool, Error> {
        let mut part = self.sections[section].parts[index];
        let size = match &mut part.shape {
            Shape::Branch { kind, form, target, .. } => {
                let format = self.target.format();
                let forms =
                    &format.branches[usize::from(*kind)][..dialect.usable_forms(format, *kind)];
                let start = self.sections[section].offset(part.at, index) as i64;
                *form = self.offset_in(section, *target).map_or(
                    dialect.far_branch(*kind).form,
                    |end| {
                        let reaches = |form: &usize| {
                            let (least, greatest) = forms[*form].reach;
                            !is_late && (least..=greatest).contains(&end.wrapping_sub(start))
                        };
                        (usize::from(*form)..forms.len()).find(reaches).unwrap_or(forms.len() - 1)
                            as u8
                    },
                );
                forms[usize::from(*form)].size.into()
            }
            &mut Shape::Leb { value, signed } => {
                let refuse =
                    || Error { offset: part.origin, message: "expected a constant".into() };
                self.leb(value, signed, part.size).ok_or_else(refuse)?.len() as u64
            }
            Shape::Align { .. } | Shape::Gap => return Ok(false),
        };
        let has_grown = std::mem::replace(&mut part.size, size) != size;
        self.sections[section].parts[index] = part;
        Ok(has_grown)
    }
}
