//! The encoder must give the bytes and relocations that `llvm-mc-22` gives for the printed text.

#[expect(dead_code, reason = "the test prints by the tables")]
#[path = "../build/arrangement.rs"]
mod arrangement;
#[path = "../build/encoding.rs"]
mod encoding;

use std::path::Path;

use lanewright_aarch64::reg::*;
use lanewright_aarch64::{AArch64, cpu, inst};
use lanewright_gen::instructions::RowOperand;
use lanewright_gen::{Description, Row};
use lanewright_mir::{BlockId, Features, Function, Opcode, Operand, PhysReg, Symbol};
use lanewright_testing::{add, assert_same_object, function};

/// Each choice of operands for a row is made from one of these numbers.
const CHOICES: u32 = 24;

fn features() -> Features {
    let more = ["sve2-aes", "sve2-sha3", "sve2-sm4", "f32mm", "f64mm", "aes", "sha3", "sm4"]
        .map(|name| (name, true));
    cpu::switch_features(cpu::PROCESSORS.features_of("neoverse-v2").unwrap(), &more).unwrap()
}

fn check(function: &Function) {
    assert_same_object(&AArch64, "aarch64", function);
}

fn pick<T: Copy>(values: &[T], choice: u32) -> T {
    values[choice as usize % values.len()]
}

/// The bits of an operand that the row encodes.
fn encoded_bits(row: &Row, operand: &RowOperand) -> u32 {
    let fields = encoding::words(row).unwrap().into_iter().flat_map(|word| word.fields);
    let own = fields.filter(|field| field.operand == operand.index);
    own.fold(0, |all, field| all | ((1 << field.width) - 1) << field.skipped)
}

/// Registers are consecutive, as a list of them must be, and so no two are the same.
fn register(row: &Row, operand: &RowOperand, choice: u32) -> Operand {
    let first = match &operand.kind[..1] {
        "g" | "m" => X0,
        "z" => Z0,
        "p" => P0,
        _ => Q0,
    };
    let count = match encoded_bits(row, operand) {
        _ if first == X0 => 30,
        0 if first == P0 => 8,
        0 => 32,
        bits => bits + 1,
    };
    let number = (choice * 7 + operand.index as u32) % count;
    let register = PhysReg(first.0 + number as u16);
    // x16 is the rows' own scratch register.
    if register == X16 { X30 } else { register }.into()
}

fn values(function: &mut Function, row: &Row, operand: &RowOperand, choice: u32) -> Vec<Operand> {
    let (bits, is_wide) = (encoded_bits(row, operand) as i32, !row.name.ends_with(".w"));
    let some = pick(&[bits, bits & -bits, bits & 0x5555_5555, bits & 0x2aaa_aaaa], choice);
    let number = match &operand.kind[..] {
        _ if operand.class().is_some() => return vec![register(row, operand, choice)],
        "mem" => {
            let offset = pick(
                &[0, 1, -1, 16, 255, -256, 4080, 4096, 32760, -4000, 70_001, -1 << 28],
                choice,
            );
            let index = (choice >= 12).then(|| PhysReg(X0.0 + choice as u16).into());
            let scale = row.encoding.rsplit('/').next().unwrap().parse::<i32>().unwrap();
            let mode = pick(&[2, 3, 6], choice) << 3 | pick(&[0, scale], choice);
            let middle = Operand::imm(if index.is_some() { mode } else { offset });
            return vec![
                pick(&[X1, SP, X29, X14, X30], choice).into(),
                middle,
                index.unwrap_or(Operand::NONE),
            ];
        }
        "symbol" => {
            let target = function.external(if row.name.starts_with("tls") { "t" } else { "x" });
            let offset =
                if matches!(&*row.name, "adrp" | "address") { 8 * i64::from(choice) } else { 0 };
            return vec![function.add_symbol(Symbol { offset, ..target.into() }).into()];
        }
        "block" => return vec![BlockId(0).into()],
        "wide" => {
            return vec![
                function.imm((0x1234_ffff_0000_abcd_i64 >> (choice * 2)) ^ -i64::from(choice & 1)),
            ];
        }
        "addend" if row.name == "addi.x" => {
            pick(&[0, -4095, 4097, -70_000, 1 << 24, i32::MIN], choice)
        }
        "addend" => pick(&[0, 1, -1, 4095, -4095, 4096, 0xff_f000, -0x5000], choice),
        "bitmask32" => pick(&[0, 0x1e, 0x7c0, 0x3c, 0x1f3, 0x2a7], choice),
        "bitmask64" => pick(&[0x1000, 0x103e, 0x1fc0, 0x3c, 0x1a95, 0x2a7], choice),
        "shift" => {
            pick(&[0, 1, 2], choice) << 6 | pick(&[0, 1, 21, if is_wide { 63 } else { 31 }], choice)
        }
        "extend" => pick(&[0, 1, 2, 4, 5, 6], choice) << 3 | pick(&[0, 1, 2, 3, 4], choice),
        "cc" => (choice % 14) as i32,
        "nonzero" | "acquire" | "release" => (choice >> (operand.index % 2) & 1) as i32,
        "simm" => some << bits.leading_zeros() >> bits.leading_zeros(),
        // Some shifts by zero are other instructions.
        "imm" if some == 0 => bits,
        "imm" | "lane" | "fimm" | "bytemask" => some,
        "pattern" | "prefetch" | "rotation" | "odd_rotation" => (choice * 3 + 1) as i32 & bits,
        kind => panic!("no values are listed for {kind}"),
    };
    vec![Operand::imm(number)]
}

#[test]
fn every_row_encodes_as_it_prints() {
    let description = Description::read(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (mut straight, mut branching) = (function(features(), 1), function(features(), 1));
    for (opcode, row) in (Opcode::FIRST_TARGET..).map(Opcode).zip(&description.instructions.rows) {
        let branches = row.operands.iter().any(|operand| operand.kind == "block");
        let function = if branches { &mut branching } else { &mut straight };
        for choice in 0..if row.operands.is_empty() { 1 } else { CHOICES } {
            let operands = row.operands.iter().flat_map(|each| values(function, row, each, choice));
            let operands: Vec<Operand> = operands.collect();
            add(function, 0, opcode, &operands);
            // An assembler takes a prefix only with its instruction.
            if opcode == inst::Z_MOVPRFX {
                add(function, 0, inst::Z_ADDI_B, &[operands[0], operands[0], Operand::imm(1)]);
            } else if row.name.starts_with("z.movprfx") {
                let merging = Opcode(inst::Z_ADDM_B.0 + (opcode.0 - inst::Z_MOVPRFX_Z_B.0) % 4);
                add(function, 0, merging, &[operands[0], operands[0], operands[1], operands[2]]);
            }
        }
    }
    check(&straight);
    check(&branching);
}

#[test]
fn register_31_and_symbols_in_addresses_encode_as_they_print() {
    let mut function = function(features(), 1);
    let target = function.external("x");
    let symbol = function.add_symbol(Symbol { offset: 32, ..target.into() }).into();
    for load in [inst::LDRB, inst::LDRSH_X, inst::LDR_S, inst::LDR_X, inst::LDR_Q] {
        add(&mut function, 0, load, &[X3.into(), X4.into(), symbol, Operand::NONE]);
    }
    let [stack, zero] = [SP, XZR].map(Operand::from);
    add(&mut function, 0, inst::ADDI_X, &[stack, stack, Operand::imm(-1 << 26)]);
    add(&mut function, 0, inst::STR_W, &[stack, Operand::imm(4), Operand::NONE, zero]);
    add(&mut function, 0, inst::CSINC_X, &[X1.into(), zero, zero, Operand::imm(3)]);
    check(&function);
}

/// In a function this long, the printer writes every conditional branch in its long form.
#[test]
fn a_branch_that_does_not_reach_goes_over_a_jump() {
    let mut function = function(features(), 3);
    for (from, to) in [(0, 2), (2, 0)] {
        let [to, one] = [BlockId(to).into(), Operand::imm(1)];
        add(&mut function, from, inst::BCC, &[to, Operand::imm(11)]);
        add(&mut function, from, inst::CBZ_W, &[to, one, X5.into()]);
        add(&mut function, from, inst::TBZ, &[to, one, X5.into(), Operand::imm(40)]);
    }
    (0..1 << 18).for_each(|_| add(&mut function, 1, inst::RET, &[]));
    check(&function);
}
