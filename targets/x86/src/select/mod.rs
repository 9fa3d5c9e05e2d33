//! Instruction selection: the matchers generated from `select.rules`, and the Rust that they name.

mod address;
mod condition;
mod constant;
mod control;
mod extended;
mod extension;
mod memory;
mod refine;
mod vector;

pub(crate) use condition::Condition;
pub(crate) use refine::refine;
pub(crate) use rules::select;

#[expect(clippy::just_underscores_and_digits, clippy::let_unit_value, reason = "generated code")]
mod rules {
    use lanewright_isel::select::Selector;
    use lanewright_mir::opcode::*;
    use lanewright_mir::{Features, InstId, Operand};

    use super::{
        address::*, condition::*, constant::*, control::*, extended::*, extension::*, memory::*,
        vector::*,
    };
    use crate::inst;

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}
