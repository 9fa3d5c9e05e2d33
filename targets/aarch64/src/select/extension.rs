//! Extensions and shifts: those that another instruction can do, and those that are already done.
//!
//! Definitions are selected after their uses, so what is said here about a generic instruction is
//! a promise that every rule for it must keep.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Function, InstId, Operand, Type, VirtReg};

use super::compute;
use crate::inst;
use crate::operands::{Extend, Shift, bitmask};

/// One if all bits of the register above the value are zero. Writing a `w` register sees to that.
pub(crate) fn upper_bits(
    function: &Function,
    value: VirtReg,
    known: &dyn Fn(&Operand) -> u8,
) -> u8 {
    let (opcode, operands) = function.definition(value);
    let of = |operand: &Operand| known(operand) != 0;
    let has_zeros = match (opcode, function.type_of(value).lane_bits()) {
        (G_CONSTANT | G_ICMP | G_FCMP | G_LOAD | G_ZEXT, _)
        | (G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR, 32)
        | (G_SDIV | G_UDIV | G_SREM | G_UREM | G_SELECT | G_SEXT | G_FPTOSI | G_FPTOUI, 32)
        | (G_ROTL | G_ROTR | G_CTLZ | G_CTTZ | G_BSWAP | G_ABS, 32) => true,
        (G_AND, _) => operands[1..].iter().any(of),
        (G_OR | G_XOR, _) => operands[1..].iter().all(of),
        (G_SELECT, _) => operands[2..].iter().all(of),
        _ => false,
    };
    has_zeros.into()
}

pub(super) fn zero_extended(s: &mut Selector, value: Operand) -> Operand {
    match s.type_of(value).lane_bits() {
        _ if s.upper_bits(upper_bits, value.virt()) != 0 => value,
        32 => compute(s, inst::MOV_W, [value]),
        bits => compute(
            s,
            inst::ANDI_W,
            [value, bitmask((1 << bits) - 1, 32).expect("one run of ones")],
        ),
    }
}

fn sign_extended(s: &mut Selector, value: Operand) -> Operand {
    match s.type_of(value).lane_bits() {
        8 => compute(s, inst::SXTB_W, [value]),
        16 => compute(s, inst::SXTH_W, [value]),
        _ => compute(s, inst::SBFM_W, [value, Operand::imm(0), Operand::imm(0)]),
    }
}

#[inline]
pub(super) fn comparable(s: &mut Selector, value: Operand, signed: bool) -> Operand {
    lanewright_arm_family::comparable(s, value, signed, zero_extended, sign_extended)
}

/// The opcode, the operand and the count of a shift by a constant that can be folded.
#[inline]
fn constant_shift(s: &Selector, value: VirtReg) -> Option<(Shift, Operand, u32)> {
    let inst = s.sole_definition(value)?;
    let shift = match s.opcode(inst) {
        G_SHL => Shift::Left,
        G_LSHR => Shift::Right,
        G_ASHR => Shift::Arithmetic,
        _ => return None,
    };
    let count = s.b.uniform_value(s.operand(inst, 2).virt())? as u32;
    Some((shift, s.operand(inst, 1), count % s.b.type_of(value).lane_bits()))
}

#[inline]
pub(super) fn shifted(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 2]> {
    let (shift, source, count) = constant_shift(s, value)?;
    Some([source, shift.by(count)])
}

/// Only logic can rotate its operand.
pub(super) fn rotated(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 2]> {
    let inst = s.sole_definition(value).filter(|&it| matches!(s.opcode(it), G_ROTL | G_ROTR))?;
    let count = s.b.uniform_value(s.operand(inst, 2).virt())? as u32;
    let right = if s.opcode(inst) == G_ROTL { count.wrapping_neg() } else { count };
    Some([s.operand(inst, 1), Shift::Rotation.by(right % s.b.type_of(value).lane_bits())])
}

#[inline]
pub(super) fn extended(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 2]> {
    let (value, count) = match constant_shift(s, value) {
        Some((Shift::Left, source, count @ ..=4)) => (source.virt(), count),
        _ => (value, 0),
    };
    let cast =
        s.sole_definition(value).filter(|&cast| matches!(s.opcode(cast), G_SEXT | G_ZEXT))?;
    let source = s.operand(cast, 1);
    let ty = Some(s.type_of(source)).filter(|&ty| ty != Type::I1)?;
    Some([source, Extend::of(ty, s.opcode(cast) == G_SEXT).shifted(count)])
}

/// Spares all other logic the search for a rotation.
pub(super) fn rotates(s: &Selector, root: InstId) -> bool {
    [1, 2]
        .iter()
        .any(|&at| matches!(s.b.function.definition(s.operand(root, at).virt()).0, G_ROTL | G_ROTR))
}
