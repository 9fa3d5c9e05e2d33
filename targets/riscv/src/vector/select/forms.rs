//! The rows of one operation, and the choice among them by its last operand.

use std::ops::RangeInclusive;

use lanewright_isel::select::Selector;
use lanewright_mir::{Opcode, Operand, VirtReg};

use super::scalar_operand;

#[derive(Clone, Copy)]
pub(super) struct Forms {
    pub vector: Option<Opcode>,
    pub scalar: Option<Opcode>,
    immediate: Option<Opcode>,
}

pub(super) const fn only_vector(vector: Opcode) -> Forms {
    Forms { vector: Some(vector), ..Forms::NONE }
}

pub(super) const fn only_scalar(scalar: Opcode) -> Forms {
    Forms { scalar: Some(scalar), ..Forms::NONE }
}

pub(super) const fn scalar_or_immediate(scalar: Opcode, immediate: Opcode) -> Forms {
    Forms { immediate: Some(immediate), ..only_scalar(scalar) }
}

pub(super) const fn two(vector: Opcode, scalar: Opcode) -> Forms {
    Forms { vector: Some(vector), ..only_scalar(scalar) }
}

pub(super) const fn three(vector: Opcode, scalar: Opcode, immediate: Opcode) -> Forms {
    Forms { immediate: Some(immediate), ..two(vector, scalar) }
}

/// What the five bits of an immediate can mean.
pub(super) const SIGNED: RangeInclusive<i64> = -16..=15;
pub(super) const UNSIGNED: RangeInclusive<i64> = 0..=31;

impl Forms {
    pub const NONE: Self = Self { vector: None, scalar: None, immediate: None };

    /// The row and the operand that stand for a splat of `scalar`.
    pub fn of_scalar(
        self,
        s: &Selector,
        scalar: VirtReg,
        range: RangeInclusive<i64>,
    ) -> Option<(Opcode, Operand)> {
        let small = s.b.uniform_value(scalar).filter(|number| range.contains(number));
        let immediate = self.immediate.zip(small.map(|number| Operand::imm(number as i32)));
        immediate.or(self.scalar.map(|opcode| (opcode, scalar_operand(s, scalar))))
    }

    pub fn choose(
        self,
        s: &Selector,
        last: Operand,
        range: RangeInclusive<i64>,
    ) -> Option<(Opcode, Operand)> {
        let scalar =
            s.b.splat_source(last.virt()).and_then(|scalar| self.of_scalar(s, scalar, range));
        scalar.or(self.vector.map(|opcode| (opcode, last)))
    }
}
