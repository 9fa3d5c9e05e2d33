//! Extends with zeros, unless the value's own instruction already has.
//!
//! Definitions are selected after their uses, so what is said here about a generic instruction is
//! a promise that every rule for it must keep.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand, Type};

use super::condition::condition;
use crate::inst;

/// Whether all of the 64-bit register above the operand of the extension `root` is zero.
pub(super) fn is_extended(s: &Selector, root: InstId) -> bool {
    let value = s.operand(root, 1).virt();
    s.b.context.optimize
        && matches!(
            (s.b.function.definition(value).0, s.b.type_of(value)),
            (G_LOAD, Type::I8 | Type::I16 | Type::I32)
                | (G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SELECT, Type::I32)
                | (G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR | G_BSWAP, Type::I32)
        )
        && s.foldable(value, G_LOAD).is_none()
}

/// The value takes the class of the wide one, so that no move or spill of it drops the zeros.
pub(super) fn as_extended(s: &mut Selector, root: InstId) -> bool {
    let (wide, value) = (s.type_of(s.operand(root, 0)), s.operand(root, 1));
    if wide == Type::I64 {
        let info = &mut s.b.function.registers[value.virt()];
        (info.class, info.bank) = s.b.context.legality.home(wide);
    }
    s.copy_to_result(root, value);
    true
}

pub(super) fn compares_here(s: &Selector, root: InstId) -> bool {
    s.b.context.optimize
        && s.nearby_comparison(s.operand(root, 1)).is_some_and(|it| s.opcode(it) == G_ICMP)
}

/// Clearing the register first also frees `setcc` from waiting for its old value.
pub(super) fn truth_as_number(s: &mut Selector, root: InstId) -> bool {
    let zero: Operand = s.b.value(inst::MOV32R0, Type::I64, []).into();
    let holds = condition(s, s.operand(root, 1));
    s.emit(inst::SETCC_OVER, &[s.operand(root, 0), zero, holds]);
    true
}
