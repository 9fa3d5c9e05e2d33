//! Instruction selection: the matcher generated from `select.rules`, and the Rust that it names.

mod address;
mod condition;
mod constant;
mod control;
mod extension;
mod float;
mod memory;

use lanewright_isel::select::Selector;
use lanewright_mir::{Opcode, Operand, Type};

pub(crate) use rules::select;

/// Emits an instruction that defines a new core register, and returns that.
#[inline]
fn compute<const N: usize>(s: &mut Selector, opcode: Opcode, uses: [Operand; N]) -> Operand {
    s.b.value(opcode, Type::I32, uses).into()
}

#[expect(clippy::just_underscores_and_digits, clippy::let_unit_value, reason = "generated code")]
mod rules {
    use lanewright_isel::select::Selector;
    use lanewright_isel::select::idioms::low_ones;
    use lanewright_mir::opcode::*;
    use lanewright_mir::{Features, InstId, Operand};

    use super::{
        address::*, condition::*, constant::*, control::*, extension::*, float::*, memory::*,
    };
    use crate::inst;
    use crate::neon::select::*;

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}
