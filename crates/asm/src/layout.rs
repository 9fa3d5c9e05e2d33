//! Gives every part its size. Branches and numbers of variable length only grow, so this ends
//! unless fills chase each other.

use lanewright_mc::SymbolKind;

use crate::data::leb128;
use crate::sections::{Place, SectionId, Shape};
use crate::symbols::Definition;
use crate::{Assembler, Dialect, Error, SymbolId, Value};

/// A chain of branches that push each other out of reach takes a round for each link. After so
/// many, each branch gets its longest form.
const EXACT_ROUNDS: usize = 100;
const MOST_ROUNDS: usize = 2 * EXACT_ROUNDS;
const LONGEST_FILL: i64 = 1 << 48;

impl Assembler<'_> {
    pub(crate) fn label_place(&self, symbol: SymbolId) -> Option<Place> {
        match self.symbols.all[symbol].definition {
            Definition::Label(place) => Some(place),
            _ => None,
        }
    }

    /// The offset that `value` has in `section`, unless that is for the linker to say.
    pub(crate) fn offset_in(&self, section: SectionId, value: Value) -> Option<i64> {
        value.symbol.filter(|&symbol| self.symbols.all[symbol].is_fixed())?;
        self.offset_here(section, value)
    }

    /// The same, even if the linker may prefer another definition.
    pub(crate) fn offset_here(&self, section: SectionId, value: Value) -> Option<i64> {
        let value = self.evaluate(value).filter(|value| value.base.is_none())?;
        let label = value.symbol.filter(|&id| self.symbols.all[id].kind != SymbolKind::Ifunc)?;
        let place = self.label_place(label).filter(|place| place.section == section)?;
        Some(value.addend.wrapping_add(self.offset_of(place) as i64))
    }

    pub(crate) fn lay_out(&mut self, dialect: &dyn Dialect) -> Result<(), Error> {
        self.join_subsections();
        self.is_laid_out = true;
        for round in 0.. {
            self.measure();
            let mut has_grown = false;
            for section in self.sections.ids() {
                for index in 0..self.sections[section].parts.len() {
                    has_grown |= self.grow(dialect, section, index, round)?;
                }
            }
            if !has_grown {
                break;
            }
        }
        Ok(())
    }

    /// The number that `value` is if no part grows.
    pub(crate) fn estimate(&mut self, value: Value) -> Option<i64> {
        self.is_laid_out = true;
        self.measure();
        let number = self.evaluate(value).and_then(Value::as_number);
        self.is_laid_out = false;
        number
    }

    fn measure(&mut self) {
        for section in self.sections.ids() {
            let mut total = 0u64;
            for index in 0..self.sections[section].parts.len() {
                let part = &self.sections[section].parts[index];
                let size = match part.shape {
                    Shape::Align { align, most, .. } => {
                        let offset = part.at as u64 + total;
                        Some(align.round_up(offset) - offset).filter(|&size| size <= most)
                    }
                    Shape::Fill { count, .. } => Some(self.fill_size(count)),
                    _ => Some(part.size),
                };
                let part = &mut self.sections[section].parts[index];
                part.size = size.unwrap_or(0);
                total = (total + part.size).min(1 << 62);
                part.total = total;
            }
        }
    }

    /// A count may be negative until the layout is final.
    fn fill_size(&self, count: Value) -> u64 {
        self.evaluate(count).and_then(Value::as_number).unwrap_or(0).clamp(0, LONGEST_FILL) as u64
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
        round: usize,
    ) -> Result<bool, Error> {
        let is_late = round >= EXACT_ROUNDS;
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
            &mut Shape::Fill { count, .. } => match self.fill_size(count) {
                size if size != part.size && round >= MOST_ROUNDS => {
                    let message = "the size depends on itself".into();
                    return Err(Error { offset: part.origin, message });
                }
                size => size,
            },
            Shape::Align { .. } | Shape::Gap => return Ok(false),
        };
        let has_grown = std::mem::replace(&mut part.size, size) != size;
        self.sections[section].parts[index] = part;
        Ok(has_grown)
    }
}
