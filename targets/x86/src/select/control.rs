//! Calls, returns, indirect jumps and the registers that hold the frame.

use lanewright_isel::call::Abi;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{COPY, G_CALL};
use lanewright_mir::{InstId, Opcode, Operand, OperandKind, PhysReg, Role, Symbol, Type};

use super::address::{emit_from, far_address, is_absolute_and_far, relative};
use crate::abi::scratch_register;
use crate::{X86, inst, modifier, reg, unit_set};

/// Emits `opcode` with the operands of `root` as they are.
fn reuse(s: &mut Selector, root: InstId, opcode: Opcode) -> bool {
    s.b.emit_like(root, opcode);
    true
}

/// The first call through the PLT destroys r10, which some conventions keep, and r11, in which
/// `preserve_nonecc` may have an argument.
fn needs_what_binding_destroys(s: &Selector, call: InstId) -> bool {
    let function = &s.b.function;
    let keeps = |set| matches!(set, unit_set::CLOBBERED_MOST | unit_set::CLOBBERED_ALL);
    if s.opcode(call) != G_CALL && keeps(X86.clobbers(function.convention, function.features)) {
        return true;
    }
    function.operands_of(call).iter().any(|operand| match operand.kind {
        OperandKind::Clobbers => keeps(operand.unit_set()),
        _ => operand.pin() == Some(reg::R11),
    })
}

pub(super) fn call(s: &mut Selector, root: InstId) -> bool {
    let callee = s.operand(root, 0);
    let [direct, indirect] = match s.opcode(root) {
        G_CALL => [inst::CALL, inst::CALL64R],
        _ => [inst::TAILJMP, inst::TAILJMP64R],
    };
    if callee.kind != OperandKind::Symbol {
        return reuse(s, root, indirect);
    }
    let symbol = s.b.function.symbols[callee.symbol()];
    let (is_local, is_far) = (s.b.context.module.is_local(symbol.target), is_absolute_and_far(s));
    if is_far || !is_local && needs_what_binding_destroys(s, root) {
        let pin = if direct == inst::CALL {
            PhysReg::NONE
        } else {
            scratch_register(s.b.function.convention)
        };
        let address =
            if is_far { far_address(s, callee) } else { s.b.symbol_address(symbol.target).into() };
        s.b.function.operands_mut(root)[0] = address.pinned_to(pin);
        return reuse(s, root, indirect);
    } else if !is_local {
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
