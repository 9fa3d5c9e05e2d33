//! The extractors and replacements that are the same on several targets.
//!
//! An extractor has the signature that `select.rules` calls, so a target only imports it.

use lanewright_mir::opcode::{G_FNEG, G_LOAD, G_PTR_ADD};
use lanewright_mir::{InstId, Operand, Symbol, VirtReg};

use super::Selector;

/// The float of which `value` is the negation.
#[inline]
pub fn negative(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    Some([s.operand(s.foldable(value, G_FNEG)?, 1)])
}

/// The number of ones in a constant that has them all at its low end.
#[inline]
pub fn low_ones(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    let mask = s.extended_value(value.into(), false)?;
    (mask != 0 && mask & mask.wrapping_add(1) == 0)
        .then(|| [Operand::imm(mask.count_ones() as i32)])
}

impl Selector<'_> {
    /// The plain load that gives `value`, if the instruction being selected can take over its access.
    #[inline]
    pub fn fold_plain_load(&mut self, value: VirtReg) -> Option<InstId> {
        let load = self.foldable(value, G_LOAD)?;
        let memory = Some(self.b.function.insts[load].memory).filter(|memory| memory.is_plain())?;
        self.will_access(memory);
        Some(load)
    }

    /// Defines `result` as the start of `symbol` plus its offset, for one that no relocation can hold.
    pub fn add_offset_to_symbol(&mut self, result: Operand, symbol: Symbol) {
        let (start, offset) = (self.b.symbol_address(symbol.target), self.b.index(symbol.offset));
        self.b.emit(G_PTR_ADD, &[result, start.into(), offset.into()]);
    }
}
