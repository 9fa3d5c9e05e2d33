//! Instruction selection: the matcher generated from `select.rules`, and the Rust that it names.

mod address;
mod condition;
mod constant;
mod control;
mod extension;
mod memory;

use lanewright_isel::select::Selector;
use lanewright_mir::{Opcode, Operand};

pub(crate) use extension::upper_bits;
pub(crate) use rules::select;

use crate::{XLEN_INT, reg};

const ZERO: Operand = Operand::phys(reg::ZERO);

/// Emits an instruction that defines a new general register, and returns that.
#[inline]
fn compute<const N: usize>(s: &mut Selector, opcode: Opcode, uses: [Operand; N]) -> Operand {
    s.b.value(opcode, XLEN_INT, uses).into()
}

#[expect(clippy::just_underscores_and_digits, clippy::let_unit_value, reason = "generated code")]
mod rules {
    use lanewright_isel::select::Selector;
    use lanewright_isel::select::idioms::negative;
    use lanewright_mir::opcode::*;
    use lanewright_mir::{Features, InstId, Operand};

    use super::{address::*, condition::*, constant::*, control::*, extension::*, memory::*};
    use crate::inst;

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}
