//! Calls, returns, indirect jumps and the registers that hold the frame.

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Operand};

use super::compute;
use crate::operands::Shift;
use crate::{inst, reg};

pub(super) fn call(s: &mut Selector, root: InstId) -> bool {
    s.call_by(root, [inst::BL, inst::BLX], [inst::TAIL, inst::TAIL_BX])
}

pub(super) fn return_values(s: &mut Selector, root: InstId) -> bool {
    s.b.emit_like(root, inst::RET);
    true
}

pub(super) fn jump_indirect(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::BX, &[s.operand(root, 0)]);
    true
}

/// An entry is the distance of its block from the table.
pub(super) fn jump_through_table(s: &mut Selector, root: InstId) -> bool {
    let table = compute(s, inst::NEAR_ADDRESS, [s.operand(root, 1)]);
    let distance = compute(s, inst::LDR, [table, Shift::Left.by(2), s.operand(root, 0)]);
    s.emit(inst::B_SUM, &[table, distance]);
    true
}

pub(super) fn stack_pointer(_: &mut Selector) -> Operand {
    reg::SP.into()
}

pub(super) fn frame_pointer(_: &mut Selector) -> Operand {
    reg::R11.into()
}

pub(super) fn set_stack_pointer(s: &mut Selector, top: Operand) {
    s.emit(inst::COPY, &[reg::SP.into(), top]);
}
