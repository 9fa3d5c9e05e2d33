//! Instruction selection: the matchers generated from `select.rules`, and the Rust that they name.

mod address;
mod condition;
mod constant;
mod control;
mod extension;
mod memory;
mod refine;
mod vector;
mod x87;

pub(crate) use condition::Condition;
pub(crate) use refine::refine;
pub(crate) use rules::select;
pub(crate) use vector::signals_wrongly;

#[expect(clippy::just_underscores_and_digits, clippy::let_unit_value, reason = "generated code")]
mod rules {
    use lanewright_isel::select::Selector;
    use lanewright_mir::opcode::*;
    use lanewright_mir::{Features, InstId, Operand};

    use super::{
        address::*, condition::*, constant::*, control::*, extension::*, memory::*, vector::*,
        x87::*,
    };
    use crate::inst;

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}
