//! Calls, returns, indirect jumps and the registers that hold the frame.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{COPY, G_CALL};
use lanewright_mir::{InstId, Opcode, Operand, OperandKind, PhysReg, Role, Symbol, Type};

use super::address::{emit_from, far_address, is_absolute_and_far, relative};
use crate::abi::scratch_register;
use crate::{inst, modifier, reg};

/// Emits `opcode` with the operands of `root` as they are.
fn reuse(s: &mut Selector, root: InstId, opcode: Opcode) -> bool {
    s.b.emit_like(root, opcode);
    true
}

pub(super) fn call(s: &mut Selector, root: InstId) -> bool {
    let callee = s.operand(root, 0);
    let [direct, indirect] = match s.opcode(root) {
        G_CALL => [inst::CALL, inst::CALL64R],
        _ => [inst::TAILJMP, inst::TAILJMP64R],
    };
    if callee.kind != OperandKind::Symbol {
        return reuse(s, root, indirect);
    } else if is_absolute_and_far(s) {
        let pin = if direct == inst::CALL {
            PhysReg::NONE
        } else {
            scratch_register(s.b.function.convention)
        };
        s.b.function.operands_mut(root)[0] = far_address(s, callee).pinned_to(pin);
        return reuse(s, root, indirect);
    }
    let symbol = s.b.function.symbols[callee.symbol()];
    if !s.b.context.module.is_local(symbol.target) {
        let entry = s.b.function.add_symbol(Symbol { modifier: modifier::PLT, ..symbol });
        s.b.function.operands_mut(root)[0] = entry.into();
    }
    reuse(s, root, direct)
}

pub(super) fn return_values(s: &mut Selector, root: InstId) -> bool {
    reuse(s, root, inst::RET)
}

pub(super) fn jump_indirect(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::JMP64R, &[s.operand(root, 0)]);
    true
}

/// An entry is the distance of its block from the table.
pub(super) fn jump_through_table(s: &mut Selector, root: InstId) -> bool {
    let [table, distance, target] = [Type::I64; 3].map(|ty| Operand::from(s.b.register(ty)));
    let address = relative(s, s.b.function.symbols[s.operand(root, 1).symbol()]);
    emit_from(s, inst::LEA64RM, table, address);
    emit_from(
        s,
        inst::MOVSX64RM32,
        distance,
        [table, s.operand(root, 0), Operand::imm(4), Operand::imm(0)],
    );
    s.emit(inst::ADD64RR, &[target, distance, table]);
    s.emit(inst::JMP64R, &[target]);
    true
}

pub(super) fn stack_pointer(_: &mut Selector) -> Operand {
    reg::RSP.into()
}

pub(super) fn frame_pointer(_: &mut Selector) -> Operand {
    reg::RBP.into()
}

pub(super) fn set_stack_pointer(s: &mut Selector, top: Operand) {
    s.b.emit(COPY, &[Operand::phys(reg::RSP).with_role(Role::DEF), top]);
}
