//! What an instruction can do to its last operand, and the extensions that are already done.
//!
//! Definitions are selected after their uses, so what is said here about a generic instruction is
//! a promise that every rule for it must keep.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Function, InstId, Operand, VirtReg};

use super::compute;
use crate::inst;
use crate::operands::{self, Flexible, Shift, unshifted};

/// How many definitions deep the search for zeros goes.
const DEPTH: u8 = 3;

/// A narrow constant may have any bits above its width.
#[inline]
pub(super) fn immediate(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Flexible> {
    operands::immediate(s.extended_value(value.into(), false)?)
}

pub(super) use immediate as minuend;

#[inline]
pub(super) fn negated(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Flexible> {
    operands::immediate(s.b.uniform_value(value)?.wrapping_neg())
}

#[inline]
pub(super) fn inverted(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Flexible> {
    operands::immediate(!s.b.uniform_value(value)?)
}

pub(super) fn count(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    Some([Operand::imm(s.b.uniform_value(value)? as i32 & 31)])
}

/// How much of a field of `length` bits that starts at `first` is in the register.
pub(super) fn field_width(_: &mut Selector, first: Operand, length: Operand) -> Operand {
    Operand::imm(length.small_imm().min(32 - first.small_imm()))
}

/// What `inst` computes, if it shifts or rotates a word by a constant.
#[inline]
pub(super) fn constant_shift(s: &Selector, inst: InstId) -> Option<Flexible> {
    let (shift, direction) = match s.opcode(inst) {
        G_SHL => (Shift::Left, 1),
        G_LSHR => (Shift::Right, 1),
        G_ASHR => (Shift::Arithmetic, 1),
        G_ROTR => (Shift::Rotation, 1),
        G_ROTL => (Shift::Rotation, -1),
        _ => return None,
    };
    let count = s.b.uniform_value(s.operand(inst, 2).virt())? * direction;
    Some([s.operand(inst, 1), shift.by(count as u32 & 31)])
}

#[inline]
pub(super) fn shifted(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Flexible> {
    constant_shift(s, s.sole_definition(value)?)
}

/// The best way for an instruction to read all of `value`.
pub(super) fn flexible(s: &mut Selector, root: InstId, value: Operand) -> Flexible {
    let folded = immediate(s, root, value.virt()).or_else(|| shifted(s, root, value.virt()));
    folded.unwrap_or(unshifted(value))
}

pub(super) fn shift_by_constant(s: &mut Selector, root: InstId) -> bool {
    let Some([value, shift]) = constant_shift(s, root) else { return false };
    s.emit(inst::MOV, &[s.operand(root, 0), value, shift]);
    true
}

pub(super) fn negation(s: &mut Selector, value: Operand) -> Operand {
    compute(s, inst::RSB, [value, Operand::NONE, Operand::imm(0)])
}

/// Whether all bits of the register above the narrow `value` are zero.
fn has_zeros_above(function: &Function, value: VirtReg, depth: u8) -> bool {
    let (opcode, operands) = function.definition(value);
    let is_plain = |operand: &Operand| !function.registers[operand.virt()].floats;
    let of = |operand: &Operand| {
        is_plain(operand) && has_zeros_above(function, operand.virt(), depth - 1)
    };
    match opcode {
        G_ICMP | G_FCMP | G_LOAD | G_ZEXT | inst::LDRB | inst::LDRH | inst::SET_IF_WIDE => true,
        _ if depth == 0 => false,
        G_AND => operands[1..].iter().any(of),
        G_OR | G_XOR => operands[1..].iter().all(of),
        _ => false,
    }
}

pub(super) fn zero_extended(s: &mut Selector, value: Operand) -> Operand {
    match s.type_of(value).lane_bits() {
        _ if has_zeros_above(s.b.function, value.virt(), DEPTH) => value,
        1 => compute(s, inst::AND, [value, Operand::NONE, Operand::imm(1)]),
        8 => compute(s, inst::UXTB, [value]),
        _ => compute(s, inst::UXTH, [value]),
    }
}

fn sign_extended(s: &mut Selector, value: Operand) -> Operand {
    match s.type_of(value).lane_bits() {
        8 => compute(s, inst::SXTB, [value]),
        16 => compute(s, inst::SXTH, [value]),
        _ => compute(s, inst::SBFX, [value, Operand::imm(0), Operand::imm(1)]),
    }
}

#[inline]
pub(super) fn comparable(s: &mut Selector, value: Operand, signed: bool) -> Operand {
    lanewright_arm_family::comparable(s, value, signed, zero_extended, sign_extended)
}
