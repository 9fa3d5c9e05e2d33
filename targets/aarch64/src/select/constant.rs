//! Constants: as immediates, in registers and in the constant pool.
//!
//! In a register, an integer has zeros above its width.

use lanewright_arm_family::{float_immediate, lane_scale, sibling, sized};
use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Operand, Type, VirtReg};

use super::ZERO;
use crate::encode::expand;
use crate::operands::{self, is_addend};
use crate::{feature, inst};

#[inline]
fn if_addend(value: i64) -> Option<[Operand; 1]> {
    is_addend(value).then_some([Operand::imm(value as i32)])
}

#[inline]
pub(super) fn addend(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    if_addend(s.b.uniform_value(value)?)
}

#[inline]
pub(super) fn subtrahend(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    if_addend(s.b.uniform_value(value)?.wrapping_neg())
}

#[inline]
pub(super) fn bitmask(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    let number = s.extended_value(value.into(), false)?;
    Some([operands::bitmask(number as u64, s.b.type_of(value).lane_bits())?])
}

pub(super) fn count(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    let count = s.b.uniform_value(value)? & i64::from(s.b.type_of(value).lane_bits() - 1);
    Some([Operand::imm(count as i32)])
}

#[inline]
pub(super) fn or_zero(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    Some([if s.is_number(value.into(), 0) { ZERO } else { value.into() }])
}

pub(super) fn zero(_: &mut Selector) -> Operand {
    ZERO
}

/// The count that rotates `width` bits to the same place in the other direction.
pub(super) fn complement(_: &mut Selector, count: Operand, width: Operand) -> Operand {
    Operand::imm(-count.small_imm() & (width.small_imm() - 1))
}

/// The last bit of `value` in a field of `length` bits that starts at `first`.
pub(super) fn last_bit(
    s: &mut Selector,
    value: Operand,
    first: Operand,
    length: Operand,
) -> Operand {
    let end = first.small_imm() + length.small_imm();
    Operand::imm(end.min(s.type_of(value).lane_bits() as i32) - 1)
}

/// The last bit of a word that is still in the register after a shift to the left.
pub(super) fn last_kept(_: &mut Selector, count: Operand) -> Operand {
    Operand::imm(31.min(63 - count.small_imm()))
}

pub(super) fn integer_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let unused = 64 - s.type_of(result).lane_bits();
    let value = (s.b.function.imm_value(s.operand(root, 1)) as u64) << unused >> unused;
    let ty = if value >> 32 == 0 { Type::I32 } else { Type::I64 };
    if value <= 0xffff {
        s.emit(inst::MOVZ_W, &[result, Operand::imm(value as i32), Operand::imm(0)]);
    } else if let Some(mask) = operands::bitmask(value, ty.lane_bits()) {
        s.emit(sized(inst::MOVI_W, ty), &[result, mask]);
    } else {
        let value = s.b.function.imm(value as i64);
        s.emit(inst::MOV_WIDE, &[result, value]);
    }
    true
}

/// Loads `result`, which is a literal of 4, 8 or 16 bytes.
pub(crate) fn load_from_pool(s: &mut Selector, result: Operand) {
    let (align, bytes) = (s.type_of(result).natural_align(), s.b.constant_bytes(result.virt()));
    let data = s.b.function.constant_data(&bytes, align);
    let data = s.b.function.add_symbol(data).into();
    s.emit(sibling(inst::CONSTANT_S, u32::from(align.log2()) - 2), &[result, data]);
}

pub(super) fn float_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let (ty, Some(number)) = (s.type_of(result), s.b.bits_of(result.virt())) else {
        return false;
    };
    let bits = number.word(0) & u64::MAX >> 64u32.saturating_sub(ty.lane_bits());
    let small = float_immediate(bits, ty).filter(|_| ty != Type::HALF || s.has(feature::FULLFP16));
    if bits == 0 && number.word(1) == 0 {
        s.emit(inst::MOVI_2D, &[result, Operand::imm(0)]);
    } else if let Some(small) = small {
        s.emit(sibling(inst::FMOVI_H, lane_scale(ty) - 1), &[result, small]);
    } else if ty != Type::F128 && expand::constant(ZERO, bits).len() == 1 {
        let bits = s.b.index(bits as i64);
        s.emit(inst::FMOV_D_X, &[result, bits.into()]);
    } else {
        load_from_pool(s, result);
    }
    true
}
