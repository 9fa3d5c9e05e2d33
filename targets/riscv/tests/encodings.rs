//! The encoder must give the bytes and relocations that `llvm-mc-22` gives for the printed text.

use std::path::Path;

use lanewright_gen::{Description, Row};
use lanewright_mir::{BlockId, Features, Function, Modifier, Opcode, Operand, PhysReg, Symbol};
use lanewright_riscv::reg::*;
use lanewright_riscv::{RiscV, cpu, inst, modifier};
use lanewright_testing::{add, assert_same_object, function};

const GENERAL: [PhysReg; 7] = [ZERO, RA, SP, S0, A5, A6, T5];
const FLOAT: [PhysReg; 7] = [FT0, FT7, FS0, FA0, FA5, FA6, FT11];
const NUMBERS: &[i32] = &[
    0, 1, -1, 4, 8, 16, 31, 32, -32, -33, 64, 84, 124, 128, 168, 248, 252, 256, 336, 496, 504, 512,
    -512, -528, 680, 1020, 1024, 2047, -2048,
];

fn features(compressed: bool) -> Features {
    let switches = [("rva23u64", true), ("zvbc", true), ("zvfbfwma", true), ("c", compressed)];
    cpu::switch_features(Features::default(), &switches).unwrap()
}

fn rows() -> impl Iterator<Item = (Opcode, Row)> {
    let description = Description::read(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    (Opcode::FIRST_TARGET..).map(Opcode).zip(description.instructions.rows)
}

/// The values to try for each machine operand, or `None` if one is a block or a symbol.
fn choices(row: &Row) -> Option<Vec<Vec<Operand>>> {
    let registers = |list: &[PhysReg]| list.iter().map(|&each| each.into()).collect();
    let numbers = |list: &[i32]| list.iter().map(|&each| Operand::imm(each)).collect();
    let mut choices = Vec::new();
    for operand in &row.operands {
        choices.extend(match &operand.kind[..] {
            "gpr" => vec![registers(&GENERAL)],
            "fpr32" | "fpr64" => vec![registers(&FLOAT)],
            "mem" if row.name.starts_with('v') => vec![registers(&GENERAL), numbers(&[0])],
            "mem" => vec![registers(&GENERAL), numbers(NUMBERS)],
            "simm12" => vec![numbers(NUMBERS)],
            "upper" => vec![numbers(&[0, 1, 31, 32, 0x7ffff, 0xfffdf, 0xfffe0, 0xfffff])],
            "shamt" => vec![numbers(&[0, 1, 31, 32, 63])],
            "shamtw" => vec![numbers(&[0, 1, 31])],
            // A valid instruction has its destination apart from its sources and from the mask.
            "vr" if operand.fixed.is_some() => vec![registers(&[V0])],
            "vr" if operand.index == 0 => vec![registers(&[V8, V24])],
            "vr" => vec![registers(&[V16])],
            "simm5" => vec![numbers(&[-16, -1, 0, 15])],
            "uimm5" => vec![numbers(&[0, 17, 31])],
            "vtype" => vec![numbers(&[0xc5, 0x8e, 0xd0, 0x9b, 0xc7, 0xc1, 0xd2, 0x48, 0x11])],
            "setting" | "maskable" => [[Operand::NONE].as_slice(), &[Operand::imm(0); 4]]
                .concat()
                .chunks(1)
                .map(Vec::from)
                .collect(),
            "cc" => vec![numbers(&[0, 1, 4, 5, 6, 7])],
            "order" => vec![numbers(&[0, 1, 2, 3])],
            "block" | "symbol" => return None,
            kind => panic!("no values are listed for {kind}"),
        });
        if operand.kind == "maskable" {
            choices.push(vec![Operand::NONE, V0.into()]);
        }
    }
    Some(choices)
}

/// Every combination if there are few, and otherwise a spread of them.
fn combinations(choices: &[Vec<Operand>]) -> impl Iterator<Item = Vec<Operand>> {
    let total: usize = choices.iter().map(Vec::len).product();
    let count = if total <= 1500 { total } else { 100 };
    (0..count).map(move |number| {
        let mut rest = number * 1_000_003 % total;
        let mut pick = |values: &Vec<Operand>| {
            let value = values[rest % values.len()];
            rest /= values.len();
            value
        };
        choices.iter().map(&mut pick).collect()
    })
}

fn check(function: &Function) {
    assert_same_object(&RiscV, "riscv64", function);
}

#[test]
fn every_row_encodes_as_it_prints() {
    for compressed in [false, true] {
        let mut function = function(features(compressed), 1);
        for (opcode, choices) in rows().filter_map(|(opcode, row)| Some((opcode, choices(&row)?))) {
            for operands in combinations(&choices).step_by(if compressed { 1 } else { 11 }) {
                add(&mut function, 0, opcode, &operands);
            }
        }
        check(&function);
    }
}

#[test]
fn symbols_get_the_relocations_that_an_assembler_gives_them() {
    let mut function = function(features(true), 1);
    let (plain, local) = (function.external("x"), function.external("t"));
    for (target, modifier, offset) in [
        (plain, Modifier::NONE, 8),
        (plain, modifier::GOT, 0),
        (local, modifier::TLS_IE, 0),
        (local, modifier::TLS_GD, 0),
        (local, modifier::TPREL, 4),
    ] {
        let symbol = function.add_symbol(Symbol { target, offset, modifier }).into();
        for (opcode, result) in [(inst::ADDI, A0), (inst::LD, A0), (inst::FLD, FA0)] {
            add(&mut function, 0, opcode, &[result.into(), T6.into(), symbol]);
        }
        add(&mut function, 0, inst::SW, &[T6.into(), symbol, A0.into()]);
    }
    let callee = function.add_symbol(plain).into();
    add(&mut function, 0, inst::CALL, &[callee]);
    add(&mut function, 0, inst::TAIL, &[callee]);
    check(&function);
}

#[test]
fn branches_are_as_short_as_an_assembler_makes_them() {
    const BLOCKS: u32 = 2000;
    for compressed in [false, true] {
        let mut function = function(features(compressed), BLOCKS + 1);
        for block in 0..BLOCKS {
            let random = block.wrapping_mul(2_654_435_761) >> 8;
            (0..random % 9).for_each(|_| add(&mut function, block, inst::FENCE_TSO, &[]));
            let span = [30, 200][block as usize % 2];
            let target = BlockId((block + random % (2 * span)).saturating_sub(span).min(BLOCKS));
            let (x, y) = (GENERAL[block as usize % 7].into(), [ZERO, ZERO, A0][block as usize % 3]);
            match [0, 1, 4, 5, 6, 7].get(block as usize % 11) {
                Some(&condition) => {
                    let operands = [target.into(), Operand::imm(condition), x, y.into()];
                    add(&mut function, block, inst::BCC, &operands);
                }
                None => add(&mut function, block, inst::J, &[target.into()]),
            }
        }
        check(&function);
    }
}
