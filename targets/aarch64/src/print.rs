//! Prints instructions from the templates of their rows.

use std::io::Write;

use lanewright_arm_family::{Condition, byte_mask_value, float_immediate_value};
use lanewright_emit::Listing;
use lanewright_mc::text;
use lanewright_mir::{Opcode, Operand, OperandKind};

use crate::encode::{branch, expand};
use crate::operands::{Extend, bitmask_value, register_number};
use crate::{inst, reg};

include!(concat!(env!("OUT_DIR"), "/syntax.rs"));

/// No instruction takes more bytes than this, however it is expanded.
pub(crate) const LONGEST_ROW: usize = 32;

pub(crate) const SHIFTS: [&str; 4] = ["lsl", "lsr", "asr", "ror"];
const EXTENSIONS: [&str; 8] = ["uxtb", "uxth", "uxtw", "lsl", "sxtb", "sxth", "sxtw", "sxtx"];
/// The names of the numbers from zero on. One that has none has a dash.
pub(crate) const PATTERNS: &str = "pow2 vl1 vl2 vl3 vl4 vl5 vl6 vl7 vl8 vl16 vl32 vl64 vl128 vl256 \
    - - - - - - - - - - - - - - - mul4 mul3 all";
pub(crate) const PREFETCHES: &str = "pldl1keep pldl1strm pldl2keep pldl2strm pldl3keep pldl3strm - - \
    pstl1keep pstl1strm pstl2keep pstl2strm pstl3keep pstl3strm";

pub(crate) fn print(opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
    let steps = expand::steps(listing.function, opcode, operands);
    if !steps.is_empty() {
        return steps.iter().for_each(|(opcode, operands)| print(*opcode, operands, listing));
    }
    // No assembler lengthens a branch, so one that might not reach is written in its long form.
    let size = (listing.instructions * LONGEST_ROW) as i64;
    let is_far = branch::conditional_reach(opcode).is_some_and(|reach| reach < size)
        && listing.size != Some(4);
    let syntax = SYNTAX[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
    listing.put("\t");
    listing.row(syntax.of(SYNTAX_BYTES), |listing, position, ty| match position {
        0 if is_far => listing.put(".+8"),
        1 if is_far => {
            operand(OperandType::ALL[ty], &[Operand::imm(operands[1].small_imm() ^ 1)], listing);
        }
        _ => operand(OperandType::ALL[ty], &operands[position..], listing),
    });
    if is_far {
        print(inst::B, &operands[..1], listing);
    }
}

/// Prints what starts at the first of `operands`.
fn operand(ty: OperandType, operands: &[Operand], listing: &mut Listing) {
    let first = operands[0];
    let bits = || first.small_imm() as usize;
    match ty {
        OperandType::Register => register(first, listing),
        OperandType::Mem => address(operands, listing),
        OperandType::Imm | OperandType::Simm | OperandType::Addend | OperandType::Wide => {
            immediate(listing.function.imm_value(first), listing);
        }
        OperandType::Lane => text::signed(listing.text, first.small_imm().into()),
        OperandType::Bitmask32 => {
            formatted(format_args!("{:#x}", bitmask_value(first) as u32), listing)
        }
        OperandType::Bitmask64 => formatted(format_args!("{:#x}", bitmask_value(first)), listing),
        OperandType::Fimm => formatted(format_args!("{:?}", float_immediate_value(first)), listing),
        OperandType::Bytemask => formatted(format_args!("{:#x}", byte_mask_value(first)), listing),
        OperandType::Shift if bits() == 0 => {}
        OperandType::Shift => modifier(SHIFTS[bits() >> 6 & 3], bits() as u32 & 63, listing),
        OperandType::Extend => {
            let (extend, count) = Extend::with_count(first);
            modifier(EXTENSIONS[extend.0 as usize], count, listing);
        }
        OperandType::Pattern => named(PATTERNS, bits(), listing),
        OperandType::Prefetch => named(PREFETCHES, bits(), listing),
        OperandType::Rotation => immediate(90 * bits() as i64, listing),
        OperandType::OddRotation => immediate(90 + 180 * bits() as i64, listing),
        OperandType::Cc => listing.put(Condition::of_operand(first).name()),
        OperandType::Nonzero => listing.put(["z", "nz"][bits() & 1]),
        OperandType::Acquire => listing.put(["", "a"][bits() & 1]),
        OperandType::Release => listing.put(["", "l"][bits() & 1]),
        OperandType::Block => listing.block(first.block()),
        OperandType::Symbol => symbol(first, listing),
    }
}

/// Completes a name whose letter is already written.
fn register(operand: Operand, listing: &mut Listing) {
    match operand.as_phys() {
        Some(reg::XZR) => listing.put("zr"),
        Some(reg::SP) => {
            listing.text.pop_if(|letter| *letter == b'x');
            listing.put("sp");
        }
        _ => text::signed(listing.text, register_number(operand).into()),
    }
}

fn immediate(value: i64, listing: &mut Listing) {
    listing.put("#");
    text::signed(listing.text, value);
}

fn named(names: &'static str, number: usize, listing: &mut Listing) {
    match names.split(' ').nth(number) {
        None | Some("-") => immediate(number as i64, listing),
        Some(name) => listing.put(name),
    }
}

fn formatted(value: std::fmt::Arguments, listing: &mut Listing) {
    write!(listing.text, "#{value}").expect("a vector takes any text");
}

/// A shift or an extension, and its count unless that is zero and can be left out.
fn modifier(name: &str, count: u32, listing: &mut Listing) {
    listing.put(", ");
    listing.put(name);
    if count != 0 || SHIFTS.contains(&name) {
        listing.put(" ");
        immediate(count.into(), listing);
    }
}

fn symbol(operand: Operand, listing: &mut Listing) {
    listing.symbol(operand.symbol());
    text::addend(listing.text, listing.function.symbols[operand.symbol()].offset);
}

fn address(parts: &[Operand], listing: &mut Listing) {
    let (base, middle, index) = (parts[0], parts[1], parts[2]);
    listing.put("[x");
    register(base, listing);
    if middle.kind == OperandKind::Symbol {
        listing.put(", :lo12:");
        symbol(middle, listing);
    } else if index != Operand::NONE {
        let (extend, count) = Extend::with_count(middle);
        listing.put(if extend == Extend::NONE { ", x" } else { ", w" });
        register(index, listing);
        if extend != Extend::NONE || count != 0 {
            modifier(EXTENSIONS[extend.0 as usize], count, listing);
        }
    } else if middle.small_imm() != 0 {
        listing.put(", ");
        immediate(middle.small_imm().into(), listing);
    }
    listing.put("]");
}
