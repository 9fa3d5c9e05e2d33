//! The encoder must give the bytes and relocations that `llvm-mc-22` gives for the printed text.

mod harness;
#[allow(dead_code, reason = "only the rows are of interest")]
#[path = "../build/vector.rs"]
mod vector;

use std::path::Path;

use harness::{Builder, emit, run};
use lanewright_emit::{Code, Emission, FileType, Options};
use lanewright_gen::{Description, Row, lines};
use lanewright_mir::{
    BlockId, Function, Global, GlobalId, GlobalKind, Modifier, Module, Opcode, Operand, PhysReg,
    SymbolTarget,
};
use lanewright_testing::assemble;
use lanewright_x86::reg::*;
use lanewright_x86::{SEGMENT_FS, SEGMENT_GS, X86, inst, modifier};

const ASSEMBLY: Options =
    Options { file_type: FileType::Assembly, function_sections: false, data_sections: false };

const GENERAL: [PhysReg; 11] = [RAX, ECX, RBX, RSP, EBP, RSI, EDI, R8, R12D, R13, R15];
const VECTOR: [PhysReg; 5] = [XMM0, XMM3, XMM7, XMM8, XMM15];
const EXTENDED: [PhysReg; 7] = [XMM0, YMM9, ZMM16, XMM5, XMM23, YMM24, XMM31];
const MASKS: [PhysReg; 3] = [K1, K4, K7];
const NUMBERS: [i64; 13] = [
    0,
    1,
    -1,
    127,
    128,
    -128,
    -129,
    255,
    0xffff,
    0x1234,
    -0x8000_0000,
    0xffff_ffff,
    0x12_3456_789a,
];
/// Some are at the limits of one byte, in each unit that EVEX counts in.
#[rustfmt::skip]
const DISPLACEMENTS: [i32; 19] = [
    0, 1, 127, 128, -128, -129, i32::MAX, 2, 254, 4, -512, 8, 1016, 16, -2048, 32, 64, 8128, 8192,
];
const NONE: PhysReg = PhysReg::NONE;
/// Base, index and scale.
const ADDRESSES: [(PhysReg, PhysReg, i32); 17] = [
    (RAX, NONE, 1),
    (RSP, NONE, 1),
    (RBP, NONE, 1),
    (R12, NONE, 1),
    (R13, NONE, 1),
    (EDI, NONE, 4),
    (RIP, NONE, 1),
    (NONE, NONE, 1),
    (NONE, NONE, 1 + SEGMENT_FS),
    (R9, RCX, 2 + SEGMENT_GS),
    (NONE, RBP, 1),
    (NONE, R12, 8),
    (RSP, RAX, 1),
    (RBP, R12, 2),
    (R13, R13, 4),
    (R12, RBP, 8),
    (RBX, R15, 1),
];

fn rows() -> Vec<(Opcode, Row)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (rows, _) =
        vector::derive(lines::read(&directory.join("instructions.def")).unwrap()).unwrap();
    let description = Description::with_rows(directory, &rows).unwrap();
    (Opcode::FIRST_TARGET..).map(Opcode).zip(description.instructions.rows).collect()
}

fn module() -> Module<'static> {
    let function = Global { name: b"f".into(), kind: GlobalKind::Function, ..Global::default() };
    Module { globals: [function].into_iter().collect(), ..Module::default() }
}

fn register(register: PhysReg) -> Operand {
    if register == NONE { Operand::NONE } else { register.into() }
}

/// The lists have lengths with no common factor, so consecutive choices pair them all up.
fn operands(row: &Row, choice: usize, function: &mut Function) -> Vec<Operand> {
    let mut operands = Vec::new();
    let has_vsib = row.operands.iter().any(|operand| operand.kind.starts_with("vsib"));
    for (position, operand) in row.operands.iter().enumerate() {
        let turn = choice + position * (choice / GENERAL.len());
        let distinct = |count| PhysReg(XMM0.0 + ((choice + 5 * position) % count) as u16).into();
        match &operand.kind[..] {
            // The vector registers of a gather must all differ.
            "vr128" | "vr256" if has_vsib => operands.push(distinct(16)),
            "vr128x" | "vr256x" | "vr512" if has_vsib => operands.push(distinct(32)),
            kind if kind.starts_with("vsib") => {
                let (base, _, scale) = ADDRESSES[choice % ADDRESSES.len()];
                operands.extend([
                    register(if base == RIP { R8 } else { base }),
                    distinct(if matches!(kind, "vsib128" | "vsib256") { 16 } else { 32 }),
                    Operand::imm(scale),
                    Operand::imm(DISPLACEMENTS[choice % DISPLACEMENTS.len()]),
                ]);
            }
            "fr32x" | "fr64x" | "vr128x" | "vr256x" | "vr512" if choice % 2 == 1 => {
                operands.push(EXTENDED[turn % EXTENDED.len()].into());
            }
            "vk" => operands.push(MASKS[turn % MASKS.len()].into()),
            "gr8" | "gr16" | "gr32" | "gr64" => operands.push(GENERAL[turn % GENERAL.len()].into()),
            kind if kind.starts_with("fr") || kind.starts_with("vr") => {
                operands.push(VECTOR[turn % VECTOR.len()].into())
            }
            "mem" => {
                let (base, index, scale) = ADDRESSES[choice % ADDRESSES.len()];
                let displacement = Operand::imm(DISPLACEMENTS[choice % DISPLACEMENTS.len()]);
                operands.extend([
                    register(base),
                    register(index),
                    Operand::imm(scale),
                    displacement,
                ]);
            }
            "cc" => operands.push(Operand::imm(choice as i32 % 16)),
            _ => operands.push(function.imm(NUMBERS[choice % NUMBERS.len()])),
        }
    }
    operands
}

#[test]
fn every_row_encodes_as_it_prints() {
    let mut builder = Builder::new(GlobalId(0), 1);
    let mut encoded = Vec::new();
    for (opcode, row) in rows() {
        let symbolic = |kind: &str| matches!(kind, "block" | "symbol" | "bare_symbol");
        if row.operands.iter().any(|operand| symbolic(&operand.kind)) {
            continue;
        }
        for choice in 0..if row.operands.is_empty() { 1 } else { GENERAL.len() * NUMBERS.len() } {
            let operands = operands(&row, choice, &mut builder.0);
            // An assembler turns this into a one-byte `nop`, and nothing selects it.
            if matches!(opcode, inst::XCHG64RR | inst::AS_XCHG16RR)
                && operands[..2] == [RAX.into(); 2]
            {
                continue;
            }
            let mut code = Code::default();
            X86.encode(&builder.0, opcode, &operands, &mut code);
            encoded.push((row.name.clone(), code.bytes));
            builder.add(0, opcode, &operands);
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let text = emit(&module(), &[builder.0], ASSEMBLY, 1);
    std::fs::write(directory.path().join("rows.s"), &text).unwrap();
    let listing = run(directory.path(), "llvm-mc-22 -triple=x86_64 -show-encoding rows.s");

    let mut assembled = Vec::new();
    let mut bytes = Vec::new();
    for (text, list) in listing.lines().filter_map(|line| line.split_once("# encoding: [")) {
        let byte = |byte: &str| u8::from_str_radix(&byte[2..4], 16).unwrap();
        bytes.extend(list.split(',').map(byte));
        if text.trim() != "lock" {
            assembled.push((text.trim(), std::mem::take(&mut bytes)));
        }
    }
    assert_eq!(encoded.len(), assembled.len());
    let mut wrong: Vec<_> = encoded.iter().zip(&assembled).filter(|(a, b)| a.1 != b.1).collect();
    wrong.dedup_by_key(|(ours, _)| &ours.0);
    for ((row, ours), (text, theirs)) in &wrong {
        println!("{row}: {text}: {ours:02x?}, not {theirs:02x?}");
    }
    assert!(wrong.is_empty());

    std::fs::write(directory.path().join("rows.o"), assemble(&X86, &text, Default::default()))
        .unwrap();
    run(directory.path(), "llvm-objcopy-22 -O binary -j .text rows.o rows.bin");
    let code = std::fs::read(directory.path().join("rows.bin")).unwrap();
    let mut rest = &code[..];
    for (text, bytes) in &assembled {
        let ours = rest.split_off(..bytes.len());
        assert_eq!(ours, Some(&bytes[..]), "our assembler differs on {text}");
    }
}

/// Compares the disassembly of our object with that of our text, assembled.
fn assert_same_object(function: Function) {
    let directory = tempfile::tempdir().unwrap();
    let (path, functions) = (directory.path(), [function]);
    std::fs::write(path.join("f.s"), emit(&module(), &functions, ASSEMBLY, 1)).unwrap();
    run(path, "llvm-mc-22 -triple=x86_64 -filetype=obj f.s -o f.o");
    let theirs = run(path, "llvm-objdump-22 -dr f.o");
    std::fs::write(path.join("f.o"), emit(&module(), &functions, Options::default(), 1)).unwrap();
    let ours = run(path, "llvm-objdump-22 -dr f.o");
    let mut previous = "";
    for (ours, theirs) in ours.lines().zip(theirs.lines()) {
        assert_eq!(ours, theirs, "after {previous}");
        previous = ours;
    }
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn symbols_get_the_relocations_that_an_assembler_gives_them() {
    let mut builder = Builder::new(GlobalId(0), 1);
    let (plain, local) = (builder.0.external("x"), builder.0.external("t"));
    for (opcode, row) in rows() {
        for operand in &row.operands {
            let cases = match &operand.kind[..] {
                "mem" => vec![
                    (RIP, plain, Modifier::NONE, 8),
                    (RIP, plain, modifier::GOTPCREL, 0),
                    (NONE, local, modifier::TPOFF, 4),
                    (R13, local, modifier::DTPOFF, 0),
                    (RIP, local, modifier::GOTTPOFF, 0),
                    (RAX, plain, Modifier::NONE, -8),
                ],
                "i32" | "i64" => {
                    vec![(NONE, plain, Modifier::NONE, 3), (NONE, local, modifier::TPOFF, 0)]
                }
                "symbol" => vec![(NONE, plain, Modifier::NONE, 0), (NONE, plain, modifier::PLT, 0)],
                "bare_symbol" => vec![(NONE, local, Modifier::NONE, 0)],
                _ => Vec::new(),
            };
            for (choice, (base, target, modifier, offset)) in cases.into_iter().enumerate() {
                // LLVM marks this as relaxable, which the psABI does not allow for.
                if opcode == inst::LEA64RM && modifier == modifier::GOTPCREL {
                    continue;
                }
                let mut operands = operands(&row, choice + 3, &mut builder.0);
                let symbol = builder.symbol(target, modifier, offset);
                let address = [register(base), Operand::NONE, Operand::imm(1), symbol];
                let parts = &address[4 - operand.parts.len()..];
                operands[operand.index..][..parts.len()].copy_from_slice(parts);
                builder.add(0, opcode, &operands);
            }
        }
    }
    assert_same_object(builder.0);
}

#[test]
fn branches_are_as_short_as_an_assembler_makes_them() {
    const BLOCKS: u32 = 2000;
    let mut builder = Builder::new(GlobalId(0), BLOCKS as usize + 1);
    for block in 0..BLOCKS {
        let random = block.wrapping_mul(2_654_435_761) >> 8;
        (0..random % 9).for_each(|_| builder.add(block, inst::NOP, &[]));
        let target = BlockId((block + random % 61).saturating_sub(30).min(BLOCKS)).into();
        match block % 17 {
            16 => builder.add(block, inst::JMP, &[target]),
            condition => builder.add(block, inst::JCC, &[target, Operand::imm(condition as i32)]),
        }
    }
    assert_same_object(builder.0);
}

#[test]
fn a_runtime_name_means_the_global_of_that_name() {
    let mut builder = Builder::new(GlobalId(0), 1);
    for target in [builder.0.external("f"), SymbolTarget::Global(GlobalId(0))] {
        let callee = builder.symbol(target, modifier::PLT, 0);
        builder.add(0, inst::CALL, &[callee]);
    }
    assert_same_object(builder.0);
}
