//! Prints instructions from the templates of their rows.
//!
//! An assembler compresses them and lengthens conditional branches, as the encoder does.

use lanewright_emit::Listing;
use lanewright_mc::text;
use lanewright_mir::{Modifier, Opcode, Operand, OperandKind, SymbolId};

use crate::operands::Condition;
use crate::vector::setting::{VectorType, is_masked};
use crate::{MACHINE, inst, modifier};

include!(concat!(env!("OUT_DIR"), "/syntax.rs"));

/// A `j` reaches a megabyte, which fewer instructions than this cannot fill.
pub(crate) const LONG_FUNCTION: usize = (1 << 20) / 16;

pub(crate) const CONDITIONS: [&str; 8] = ["eq", "ne", "", "", "lt", "ge", "ltu", "geu"];
pub(crate) const ORDERS: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];

pub(crate) fn print(opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
    let symbol = operands.iter().position(|operand| operand.kind == OperandKind::Symbol);
    let is_far = |near| listing.size.is_none_or(|size| size > near);
    match (opcode, symbol) {
        (inst::J | inst::BCC, _)
            if listing.instructions >= LONG_FUNCTION
                && is_far(if opcode == inst::J { 4 } else { 8 }) =>
        {
            return far_branch(operands, listing);
        }
        (_, Some(at @ 1..)) => high_part(operands[at - 1], operands[at].symbol(), listing),
        _ => {}
    }
    let syntax = SYNTAX[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
    put("\t", listing);
    listing.row(syntax.of(SYNTAX_BYTES), |listing, position, ty| {
        operand(OperandType::ALL[ty], &operands[position..], listing);
    });
}

/// Prints what starts at the first of `operands`.
fn operand(ty: OperandType, operands: &[Operand], listing: &mut Listing) {
    let first = operands[0];
    match ty {
        OperandType::Register => register(first, listing),
        OperandType::Mem => {
            immediate(operands[1], listing);
            put("(", listing);
            register(first, listing);
            put(")", listing);
        }
        OperandType::Simm12
        | OperandType::Simm5
        | OperandType::Uimm5
        | OperandType::Upper
        | OperandType::Shamt
        | OperandType::Shamtw => {
            immediate(first, listing);
        }
        OperandType::Vtype => put(&VectorType::decode(first).to_string(), listing),
        OperandType::Maskable if is_masked(operands) => put(", v0.t", listing),
        OperandType::Setting | OperandType::Maskable => {}
        OperandType::Cc => put(CONDITIONS[Condition::of(first).0 as usize], listing),
        OperandType::Order => put(ORDERS[first.small_imm() as usize & 3], listing),
        OperandType::Block => listing.block(first.block()),
        OperandType::Symbol => symbol(first.symbol(), listing),
    }
}

fn put(text: &str, listing: &mut Listing) {
    listing.text.extend(text.as_bytes());
}

fn register(operand: Operand, listing: &mut Listing) {
    let mut register = operand.as_phys().expect("registers are allocated before they are emitted");
    while let &[first, ..] = MACHINE.registers.members_of(register) {
        register = first;
    }
    put(MACHINE.registers.name_of(register), listing);
}

fn symbol(id: SymbolId, listing: &mut Listing) {
    listing.symbol(id);
    text::addend(listing.text, listing.function.symbols[id].offset);
}

fn immediate(operand: Operand, listing: &mut Listing) {
    if operand.kind != OperandKind::Symbol {
        text::signed(listing.text, operand.small_imm().into());
    } else if listing.function.symbols[operand.symbol()].modifier == modifier::TPREL {
        put("%tprel_lo(", listing);
        symbol(operand.symbol(), listing);
        put(")", listing);
    } else {
        put("%pcrel_lo(1b)", listing);
    }
}

/// The lines that put the high part of a symbol's address in `base`.
fn high_part(base: Operand, id: SymbolId, listing: &mut Listing) {
    let modifier = listing.function.symbols[id].modifier;
    put(if modifier == modifier::TPREL { "\tlui\t" } else { "1:\tauipc\t" }, listing);
    register(base, listing);
    let operator = match modifier {
        Modifier::NONE => ", %pcrel_hi(",
        modifier::GOT => ", %got_pcrel_hi(",
        modifier::TLS_IE => ", %tls_ie_pcrel_hi(",
        modifier::TLS_GD => ", %tls_gd_pcrel_hi(",
        _ => ", %tprel_hi(",
    };
    put(operator, listing);
    symbol(id, listing);
    put(")\n", listing);
    if modifier == modifier::TPREL {
        print(inst::ADD, &[base, base, crate::reg::TP.into()], listing);
    }
}

/// No assembler lengthens a jump, since that takes a register.
fn far_branch(operands: &[Operand], listing: &mut Listing) {
    if let &[_, condition, x, y] = operands {
        put("\tb", listing);
        put(CONDITIONS[Condition::of(condition).inverted().0 as usize], listing);
        for (before, compared) in [("\t", x), (", ", y)] {
            put(before, listing);
            register(compared, listing);
        }
        put(", 1f\n", listing);
    }
    put("\tjump\t", listing);
    listing.block(operands[0].block());
    put(", t6\n1:\n", listing);
}
