//! The encoder must give the bytes and relocations that `llvm-mc-22` gives for the printed text.

#[path = "../build/arrangement.rs"]
#[expect(dead_code, reason = "the build script uses the rest")]
mod arrangement;
#[path = "../build/encoding.rs"]
mod encoding;

use std::path::Path;

use lanewright_arm::reg::*;
use lanewright_arm::{Arm, cpu, modifier};
use lanewright_gen::instructions::RowOperand;
use lanewright_gen::{Description, Row};
use lanewright_mir::{BlockId, Function, Opcode, Operand, PhysReg, Symbol};
use lanewright_testing::{add, assert_same_object, function};

/// Each choice of operands for a row is made from one of these numbers.
const CHOICES: u32 = 24;

fn pick<T: Copy>(values: &[T], choice: u32) -> T {
    values[choice as usize % values.len()]
}

/// The bits of an operand that the row encodes.
fn encoded_bits(row: &Row, operand: &RowOperand) -> i32 {
    let fields = encoding::words(row).unwrap().into_iter().flat_map(|word| word.fields);
    let own = fields.filter(|field| field.operand == operand.index);
    own.fold(0, |all, field| all | ((1 << field.width) - 1) << field.skipped)
}

/// Registers are consecutive, as a list of them must be, and an exclusive pair starts at an even one.
fn register(row: &Row, operand: &RowOperand, choice: u32) -> Operand {
    let is_full = arrangement::Arrangement::of(row).is_ok_and(|each| each.is_full);
    let (first, count) = match &operand.kind[..] {
        "spr" | "as_lane" => (S0, 32),
        "dpr" if !is_full => (D0, 32),
        "dpr" | "qpr" | "half" => (Q0, 16),
        "dpr_low" | "half_low" | "single" => (Q0, 8),
        "half_first" => (Q0, 4),
        _ => (R0, 12),
    };
    let tied = |def| row.operands.iter().filter(move |each| each.tied && each.def == def);
    let partner = tied(false).zip(tied(true)).find(|(each, _)| each.index == operand.index);
    let position = partner.map_or(operand.index, |(_, def)| def.index) as u32;
    let number = match row.name.ends_with("pair") {
        true => choice * 2 + position,
        false if is_list(row) && first != R0 => choice * 7 % (count - 5) + position,
        false => choice * 7 + position * 5,
    };
    PhysReg(first.0 + (number % count) as u16).into()
}

fn is_list(row: &Row) -> bool {
    row.operands.iter().any(|each| matches!(&each.name[..], "d1" | "n1"))
}

fn values(function: &mut Function, row: &Row, operand: &RowOperand, choice: u32) -> Vec<Operand> {
    let bits = encoded_bits(row, operand);
    let (core, shift) = (
        PhysReg(R0.0 + choice as u16 % 13).into(),
        pick(&[0, 1 << 7, 31 << 7 | 32, 5 << 7 | 64, 8 << 7 | 96], choice),
    );
    let number = match &operand.kind[..] {
        _ if operand.class().is_some() => return vec![register(row, operand, choice)],
        "as_lane" => return vec![register(row, operand, choice)],
        kind @ ("half" | "half_low" | "half_first" | "single") => {
            let part = choice as i32 % if kind == "single" { 4 } else { 2 };
            return vec![register(row, operand, choice), Operand::imm(part)];
        }
        "moved" => {
            let places = 1 << arrangement::Arrangement::of(row).unwrap().scale;
            let byte = pick(&[1, 0x80, 0xff, 0x55, 0x2a], choice);
            return vec![Operand::imm(byte), Operand::imm(8 * (choice as i32 % places))];
        }
        "op2" if choice.is_multiple_of(2) => return vec![core, Operand::imm(shift)],
        "op2" => {
            return vec![
                Operand::NONE,
                Operand::imm(pick(
                    &[0, 255, 0x3fc, 0x100, -0x0fff_fff1, i32::MIN, 0xab_0000],
                    choice,
                )),
            ];
        }
        kind @ ("mem" | "mem8" | "mem_vfp") => {
            let base = pick(&[R1, SP, R11, R6, R12], choice).into();
            let offset = pick(
                &[0, 4, -4, 252, -252, 256, 1020, 1024, 4092, -4096, 70_004, -1 << 28],
                choice,
            );
            return match (kind, choice) {
                ("mem", 12..) => vec![base, Operand::imm(shift), core],
                ("mem8", 12..) => vec![base, Operand::imm(0), core],
                _ => vec![base, Operand::imm(offset), Operand::NONE],
            };
        }
        "symbol" => {
            let mut symbol = Symbol::from(function.external("x"));
            if row.name == "literal" {
                symbol.modifier = pick(
                    &[modifier::GOT_PREL, modifier::GOTTPOFF, modifier::TPOFF, modifier::TLSGD],
                    choice,
                );
            }
            if !row.has("variadic") {
                symbol.offset = 1000 * i64::from(choice) - 8000;
            }
            return vec![function.add_symbol(symbol).into()];
        }
        "block" => return vec![BlockId(0).into()],
        "wide" => (0x1234_ffff_0000_abcd_i64 >> (choice * 2)) as i32 ^ -(choice as i32 & 1),
        "list" => pick(&[0x10, 0x4000, 0x4ff0, 0x4830], choice),
        "count" => 1 + choice as i32 % 8,
        "cc" => choice as i32 % 14,
        "imm" if operand.name == "width" => 1 + choice as i32 % 16,
        "imm" if operand.name == "low" => choice as i32 % 17,
        "imm" if row.encoding.contains("right=") => 1 + choice as i32 * 21 % (bits + 1),
        "lane" if row.name == "skip" => choice as i32,
        "imm" | "lane" | "fimm" | "mask" => {
            pick(&[bits, bits & -bits, bits & 0x5555_5555, bits & 0x2aaa_aaaa], choice)
        }
        kind => panic!("no values are listed for {kind}"),
    };
    vec![Operand::imm(number)]
}

#[test]
fn every_row_encodes_as_it_prints() {
    let description = Description::read(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut function = function(cpu::PROCESSORS.features_of("cortex-a55").unwrap(), 1);
    for (opcode, row) in (Opcode::FIRST_TARGET..).map(Opcode).zip(&description.instructions.rows) {
        if row.encoding == "nothing" || row.encoding.starts_with("mark") {
            continue;
        }
        let is_literal = row.name == "literal";
        if is_literal {
            add(&mut function, 0, lanewright_arm::inst::MARK_DATA, &[]);
        }
        for choice in 0..if row.operands.is_empty() { 1 } else { CHOICES } {
            let operands =
                row.operands.iter().flat_map(|each| values(&mut function, row, each, choice));
            let operands: Vec<Operand> = operands.collect();
            add(&mut function, 0, opcode, &operands);
        }
        if is_literal {
            add(&mut function, 0, lanewright_arm::inst::MARK_CODE, &[]);
        }
    }
    assert_same_object(&Arm, "armv7-linux-gnueabihf", &function);
}
