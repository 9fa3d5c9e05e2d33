//! The vector extension. `docs/risc-v-vectors.md` explains how the parts fit together.

pub(crate) mod abi;
mod configure;
mod convert;
mod fixed;
pub(crate) mod frame;
pub(crate) mod legalize;
pub(crate) mod moves;
mod reasons;
pub(crate) mod segments;
pub(crate) mod select;
pub(crate) mod setting;
mod shorten;

use lanewright_mir::{Function, FunctionFlags};

use crate::{bank, feature};

/// Readies selected code for allocation: puts `vl` and `vtype` in force where it needs them.
pub(crate) fn prepare(function: &mut Function) {
    if !function.features.has(feature::ZVE32X) {
        return;
    }
    abi::preserve_registers(function);
    let has_vectors = function.registers.values().iter().any(|info| info.bank == bank::VRB);
    if has_vectors || function.frame.slots.values().iter().any(|slot| slot.size.scalable != 0) {
        function.flags |= FunctionFlags::SCALABLE;
        shorten::shorten_lengths(function);
        configure::insert_settings(function);
    }
}
