//! Extends a narrow value to the whole register, unless its definition already has.
//!
//! Definitions are selected after their uses, so what is said here about a generic instruction is
//! a promise that every rule for it must keep.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Function, InstFlags, InstId, Operand, VirtReg};

use super::{ZERO, compute};
use crate::{XLEN, XLEN_INT, feature, inst};

/// The bits above the value repeat its highest; they are zero. Both hold if it is not negative.
const SIGNS: u8 = 1;
const ZEROS: u8 = 2;
const BOTH: u8 = SIGNS | ZEROS;

pub(crate) fn upper_bits(function: &Function, value: VirtReg, of: &dyn Fn(&Operand) -> u8) -> u8 {
    let (opcode, operands) = function.definition(value);
    let lossless = |flag| function.insts[function.registers[value].def].flags.contains(flag);
    let is_whole = || function.type_of(operands[1].virt()) == XLEN_INT;
    match (opcode, function.type_of(value).lane_bits()) {
        (G_CONSTANT, 1) | (G_ICMP | G_FCMP, _) => ZEROS,
        (G_CONSTANT, _) if function.imm_value(operands[1]) < 0 => SIGNS,
        (G_CONSTANT | G_ZEXT, _) => BOTH,
        (G_LOAD, ..32) | (inst::LBU, 8) | (inst::LHU, 16) => ZEROS,
        (G_LSHR, 32)
            if function.constant_value(operands[2].virt()).is_some_and(|n| n & 31 != 0) =>
        {
            BOTH
        }
        (G_SEXT, _)
        | (G_LOAD | G_ADD | G_SUB | G_MUL | G_SHL | G_LSHR | G_ASHR, 32)
        | (G_SDIV | G_UDIV | G_SREM | G_UREM | G_FPTOSI | G_FPTOUI, 32)
        | (G_SMIN | G_SMAX | G_UMIN | G_UMAX, 32)
        | (inst::LW, 32) => SIGNS,
        // `&&` and `||` let poison in a truth reach their results.
        (G_TRUNC, 2..) if is_whole() => {
            (u8::from(lossless(InstFlags::NSW)) * SIGNS)
                | (u8::from(lossless(InstFlags::NUW)) * ZEROS)
        }
        (G_AND, _) => match (of(&operands[1]), of(&operands[2])) {
            (x, y) if x & BOTH == BOTH || y & BOTH == BOTH => BOTH,
            (x, y) => x & y | (x | y) & ZEROS,
        },
        (G_OR | G_XOR, _) => of(&operands[1]) & of(&operands[2]),
        (G_SELECT, _) => of(&operands[2]) & of(&operands[3]),
        _ => 0,
    }
}

/// A register that holds all of the extended `value`.
pub(super) fn extended(s: &mut Selector, value: Operand, signed: bool) -> Operand {
    let bits = s.type_of(value).lane_bits();
    match s.extended_value(value, signed) {
        Some(0) => return ZERO,
        _ if bits == XLEN => return value,
        Some(number) => return s.b.constant(XLEN_INT, number).into(),
        None => {}
    }
    if s.upper_bits(upper_bits, value.virt()) & if signed { SIGNS } else { ZEROS } != 0 {
        return value;
    }
    match (signed, bits) {
        (false, _) => low_bits(s, value, Operand::imm(bits as i32)),
        (true, 32) => compute(s, inst::ADDIW, [value, Operand::imm(0)]),
        (true, 8) if s.has(feature::ZBB) => compute(s, inst::SEXT_B, [value]),
        (true, 16) if s.has(feature::ZBB) => compute(s, inst::SEXT_H, [value]),
        (true, _) => shift_up_and_down(s, inst::SRAI, value, bits),
    }
}

pub(super) fn sign_extended(s: &mut Selector, value: Operand) -> Operand {
    extended(s, value, true)
}

pub(super) fn zero_extended(s: &mut Selector, value: Operand) -> Operand {
    extended(s, value, false)
}

/// The lowest `count` bits of `value`, with zeros above them.
pub(super) fn low_bits(s: &mut Selector, value: Operand, count: Operand) -> Operand {
    match count.small_imm() {
        bits @ ..12 => compute(s, inst::ANDI, [value, Operand::imm((1 << bits) - 1)]),
        16 if s.has(feature::ZBB) => compute(s, inst::ZEXT_H, [value]),
        32 if s.has(feature::ZBA) => compute(s, inst::ADD_UW, [value, ZERO]),
        bits => shift_up_and_down(s, inst::SRLI, value, bits as u32),
    }
}

fn shift_up_and_down(s: &mut Selector, down: Opcode, value: Operand, bits: u32) -> Operand {
    let distance = Operand::imm((XLEN - bits) as i32);
    let raised = compute(s, inst::SLLI, [value, distance]);
    compute(s, down, [raised, distance])
}

/// Whether the operand of the extension that the shift `root` reads has yet to be extended.
pub(super) fn needs_two_shifts(s: &Selector, root: InstId) -> bool {
    let narrow = s.b.function.definition(s.operand(root, 1).virt()).1[1];
    !s.has(feature::ZBA)
        && s.b
            .uniform_value(s.operand(root, 2).virt())
            .is_some_and(|count| (0..32).contains(&count))
        && s.upper_bits(upper_bits, narrow.virt()) & ZEROS == 0
}

/// The count of a right shift that ends `count` to the left of where a word started.
pub(super) fn short_of_word(_: &mut Selector, count: Operand) -> Operand {
    Operand::imm(32 - count.small_imm())
}
