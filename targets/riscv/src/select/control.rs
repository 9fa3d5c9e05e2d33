//! Calls, returns, indirect jumps and the registers that hold the frame.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::COPY;
use lanewright_mir::{InstId, Operand, Role};

use super::compute;
use crate::{feature, inst, reg};

pub(super) fn call(s: &mut Selector, root: InstId) -> bool {
    s.call_by(root, [inst::CALL, inst::JALR], [inst::TAIL, inst::TAIL_JR])
}

pub(super) fn return_values(s: &mut Selector, root: InstId) -> bool {
    s.b.emit_like(root, inst::RET);
    true
}

pub(super) fn jump_indirect(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::JR, &[s.operand(root, 0)]);
    true
}

/// An entry is the distance of its block from the table.
pub(super) fn jump_through_table(s: &mut Selector, root: InstId) -> bool {
    let index = s.operand(root, 0);
    let table = compute(s, inst::ADDI, [reg::T6.into(), s.operand(root, 1)]);
    let entry = if s.has(feature::ZBA) {
        compute(s, inst::SH2ADD, [index, table])
    } else {
        let offset = compute(s, inst::SLLI, [index, Operand::imm(2)]);
        compute(s, inst::ADD, [offset, table])
    };
    let distance = compute(s, inst::LW, [entry, Operand::imm(0)]);
    let target = compute(s, inst::ADD, [distance, table]);
    s.emit(inst::JR, &[target]);
    true
}

pub(super) fn stack_pointer(_: &mut Selector) -> Operand {
    reg::SP.into()
}

pub(super) fn frame_pointer(_: &mut Selector) -> Operand {
    reg::S0.into()
}

pub(super) fn thread_pointer(_: &mut Selector) -> Operand {
    reg::TP.into()
}

pub(super) fn set_stack_pointer(s: &mut Selector, top: Operand) {
    s.b.emit(COPY, &[Operand::phys(reg::SP).with_role(Role::DEF), top]);
}
