//! Calls, returns, indirect jumps and the registers that hold the frame.

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Operand};

use super::compute;
use crate::operands::{Extend, Shift};
use crate::{inst, reg};

pub(super) fn call(s: &mut Selector, root: InstId) -> bool {
    s.call_by(root, [inst::BL, inst::BLR], [inst::TAIL, inst::TAIL_BR])
}

pub(super) fn return_values(s: &mut Selector, root: InstId) -> bool {
    s.b.emit_like(root, inst::RET);
    true
}

pub(super) fn jump_indirect(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::BR, &[s.operand(root, 0)]);
    true
}

/// An entry is the distance of its block from the table.
pub(super) fn jump_through_table(s: &mut Selector, root: InstId) -> bool {
    let table = compute(s, inst::ADDRESS, [s.operand(root, 1)]);
    let distance = compute(s, inst::LDRSW_X, [table, Extend::NONE.shifted(2), s.operand(root, 0)]);
    let target = compute(s, inst::ADD_X, [table, distance, Shift::NONE]);
    s.emit(inst::BR, &[target]);
    true
}

pub(super) fn stack_pointer(_: &mut Selector) -> Operand {
    reg::SP.into()
}

pub(super) fn frame_pointer(_: &mut Selector) -> Operand {
    reg::X29.into()
}

pub(super) fn set_stack_pointer(s: &mut Selector, top: Operand) {
    s.emit(inst::MOV_TO_STACK, &[reg::SP.into(), top]);
}
