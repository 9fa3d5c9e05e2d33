//! Prints instructions from the templates of their rows.

use std::io::Write;

use lanewright_arm_family::{Condition, byte_mask_value, float_immediate_value};
use lanewright_emit::Listing;
use lanewright_mc::text;
use lanewright_mir::{Modifier, Opcode, Operand};

use crate::MACHINE;
use crate::encode::expand;
use crate::operands::register_number;

include!(concat!(env!("OUT_DIR"), "/syntax.rs"));

const SHIFTS: [&str; 4] = ["lsl", "lsr", "asr", "ror"];

pub(crate) fn print(opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
    let steps = expand::steps(opcode, operands);
    if !steps.is_empty() {
        return steps.iter().for_each(|(opcode, operands)| print(*opcode, operands, listing));
    }
    let syntax = SYNTAX[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
    listing.put("\t");
    listing.row(syntax.of(SYNTAX_BYTES), |listing, position, ty| {
        operand(OperandType::ALL[ty], &operands[position..], listing);
    });
}

/// Prints what starts at the first of `operands`.
pub(crate) fn operand(ty: OperandType, operands: &[Operand], listing: &mut Listing) {
    let first = operands[0];
    match ty {
        OperandType::Register => register(register_number(first), listing),
        OperandType::Op2 if first == Operand::NONE => {
            listing.put("#");
            text::unsigned(listing.text, (operands[1].small_imm() as u32).into());
        }
        OperandType::Op2 => shifted(first, operands[1], listing),
        OperandType::Mem | OperandType::Mem8 | OperandType::MemVfp => address(operands, listing),
        OperandType::Imm | OperandType::Wide => immediate(first.small_imm(), listing),
        OperandType::Lane => text::signed(listing.text, first.small_imm().into()),
        OperandType::List => {
            let numbers = (0..16).filter(|number| first.small_imm() >> number & 1 != 0);
            for (index, number) in numbers.enumerate() {
                listing.put(if index == 0 { "r" } else { ", r" });
                register(number, listing);
            }
        }
        OperandType::Count => {
            for number in 8..8 + first.small_imm() as u32 {
                listing.put(if number == 8 { "d" } else { ", d" });
                register(number, listing);
            }
        }
        OperandType::Cc => listing.put(Condition::of_operand(first).name()),
        OperandType::Fimm => {
            write!(listing.text, "#{:?}", float_immediate_value(first))
                .expect("a vector takes any text");
        }
        OperandType::Half | OperandType::HalfLow | OperandType::HalfFirst => {
            listing.put("d");
            register(register_number(first) + operands[1].small_imm() as u32, listing);
        }
        OperandType::Single => {
            listing.put("s");
            register(2 * register_number(first) + operands[1].small_imm() as u32, listing);
        }
        OperandType::AsLane => {
            listing.put("d");
            register(register_number(first) / 2, listing);
            listing.put(["[0]", "[1]"][register_number(first) as usize % 2]);
        }
        OperandType::Moved => {
            hexadecimal((first.small_imm() as u64) << operands[1].small_imm(), listing)
        }
        OperandType::Mask => hexadecimal(byte_mask_value(first), listing),
        OperandType::Block => listing.block(first.block()),
        OperandType::Symbol => symbol(first, listing),
    }
}

/// Completes a name whose letter is already written. `D` stands for the upper half of a q register.
fn register(number: u32, listing: &mut Listing) {
    match (listing.text.last(), number) {
        (Some(b'r'), 13..) => {
            listing.text.pop();
            listing.put(["sp", "lr", "pc"][number as usize - 13]);
        }
        (Some(b'D'), _) => {
            listing.text.pop();
            listing.put("d");
            register(number + 1, listing);
        }
        (Some(b'q'), _) => text::unsigned(listing.text, (number / 2).into()),
        _ => text::unsigned(listing.text, number.into()),
    }
}

fn immediate(value: i32, listing: &mut Listing) {
    listing.put("#");
    text::signed(listing.text, value.into());
}

fn hexadecimal(value: u64, listing: &mut Listing) {
    write!(listing.text, "#{value:#x}").expect("a vector takes any text");
}

fn shifted(value: Operand, shift: Operand, listing: &mut Listing) {
    listing.put("r");
    register(register_number(value), listing);
    if let bits @ 1.. = shift.small_imm() {
        listing.put(", ");
        listing.put(SHIFTS[bits as usize >> 5 & 3]);
        listing.put(" ");
        immediate(bits >> 7, listing);
    }
}

fn symbol(operand: Operand, listing: &mut Listing) {
    let symbol = listing.function.symbols[operand.symbol()];
    listing.symbol(operand.symbol());
    if symbol.modifier != Modifier::NONE {
        let name = MACHINE.text(MACHINE.modifiers[usize::from(symbol.modifier.0)]);
        write!(listing.text, "({})", name.to_uppercase()).expect("a vector takes any text");
    }
    text::addend(listing.text, symbol.offset);
}

fn address(parts: &[Operand], listing: &mut Listing) {
    let (base, middle, index) = (parts[0], parts[1], parts[2]);
    listing.put("[r");
    register(register_number(base), listing);
    if index != Operand::NONE {
        listing.put(", ");
        shifted(index, middle, listing);
    } else if middle.small_imm() != 0 {
        listing.put(", ");
        immediate(middle.small_imm(), listing);
    }
    listing.put("]");
}
