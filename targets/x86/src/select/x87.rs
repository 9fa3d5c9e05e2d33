//! `x86_fp80` arithmetic, around the rules of the `x87` matcher.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, MemAccess, Operand, Type};

use super::memory::memory;
use super::rules;
use crate::{inst, x87};

/// Pushes a value on the x87 stack, straight from memory if it comes from there.
pub(super) fn push(s: &mut Selector, value: Operand) {
    let value = value.virt();
    if s.b.type_of(value) == Type::F80
        && let Some(address) = memory(s, InstId::NONE, value)
    {
        return s.emit(inst::FLD80M, &address);
    }
    let slot = s.scratch_slot();
    x87::push(&mut s.b, slot, value);
}

/// Like [`push`], but computes the value on the stack if nothing else needs it.
pub(super) fn compute(s: &mut Selector, value: Operand) {
    let access: MemAccess = s.access();
    let definition = s.foldable(value.virt(), s.b.function.definition(value.virt()).0);
    if !definition.is_some_and(|inst| s.opcode(inst) != G_LOAD && rules::x87(s, inst)) {
        push(s, value);
    }
    s.will_access(access);
}

fn pop_result(s: &mut Selector, root: InstId) -> bool {
    let (slot, ty) = (s.scratch_slot(), s.type_of(s.operand(root, 0)));
    let value = x87::pop(&mut s.b, slot, ty);
    s.copy_to_result(root, value.into());
    true
}

pub(super) fn by_x87(s: &mut Selector, root: InstId) -> bool {
    rules::x87(s, root) && pop_result(s, root)
}

pub(super) fn from_x87(s: &mut Selector, root: InstId) -> bool {
    compute(s, s.operand(root, 1));
    pop_result(s, root)
}
