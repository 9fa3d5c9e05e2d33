//! Parses operands, and applies their relocations and the rounding mode.

use std::ops::Range;
use std::sync::LazyLock;

use lanewright_asm::{Assembler, Cursor, Dialect, Hole, Result, Rows};
use lanewright_mc::FixupKind;
use lanewright_mc::elf::*;
use lanewright_mir::{Bank, Modifier, Opcode, Operand, PhysReg};
use rustc_hash::FxHashMap;

use super::{COMPRESSED, Reader};
use crate::print::{CONDITIONS, ORDERS, OperandType};
use crate::{MACHINE, bank, reg};

#[rustfmt::skip]
const OPERATORS: [&str; 9] = [
    "hi", "lo", "pcrel_hi", "pcrel_lo", "got_pcrel_hi", "tls_ie_pcrel_hi", "tls_gd_pcrel_hi", "tprel_hi", "tprel_lo",
];

pub(super) fn named(cursor: &mut Cursor) -> Option<PhysReg> {
    static NAMES: LazyLock<FxHashMap<String, PhysReg>> = LazyLock::new(|| {
        let mut names = FxHashMap::from_iter([("fp".to_owned(), reg::S0)]);
        for register in (1..=reg::V31.0).map(PhysReg) {
            let dwarf = MACHINE.registers.register(register).dwarf;
            let letter = ["x", "f"].get(usize::from(dwarf / 32));
            names.extend(letter.map(|letter| (format!("{letter}{}", dwarf % 32), register)));
            names.insert(MACHINE.registers.name_of(register).to_owned(), register);
        }
        names
    });
    cursor.attempt(|cursor| NAMES.get(cursor.word()).copied())
}

pub(super) fn register(cursor: &mut Cursor, wanted: Bank) -> Option<PhysReg> {
    let first = match wanted {
        bank::GPRB => 0,
        bank::FPRB => 32,
        _ => 96,
    };
    let fits =
        |&each: &PhysReg| (first..first + 32).contains(&MACHINE.registers.register(each).dwarf);
    cursor.attempt(|cursor| named(cursor).filter(fits))
}

pub(super) fn within(a: &mut Assembler, cursor: &mut Cursor, range: Range<i64>) -> Option<i64> {
    a.number(cursor).ok().filter(|number| range.contains(number))
}

/// Any of the four parts but the first may be missing.
fn vector_type(a: &mut Assembler, cursor: &mut Cursor) -> Option<i64> {
    let Some(width) = cursor.one_of(&["e8", "e16", "e32", "e64"]) else {
        return within(a, cursor, 0..1024);
    };
    let mut next = |names: &[&str]| {
        cursor.attempt(|cursor| cursor.need(",").and_then(|()| cursor.one_of(names))).unwrap_or(0)
    };
    let multiplier = next(&["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"]);
    Some((width << 3 | multiplier | next(&["tu", "ta"]) << 6 | next(&["mu", "ma"]) << 7) as i64)
}

fn relocation(operator: &str, word: u32) -> Option<u32> {
    let (is_load_upper, is_add_upper) = (word & 0x7f == 0x37, word & 0x7f == 0x17);
    let stores = u32::from(matches!(word & 0x7f, 0x23 | 0x27));
    Some(match operator {
        "hi" if is_load_upper => R_RISCV_HI20,
        "tprel_hi" if is_load_upper => R_RISCV_TPREL_HI20,
        "pcrel_hi" if is_add_upper => R_RISCV_PCREL_HI20,
        "got_pcrel_hi" if is_add_upper => R_RISCV_GOT_HI20,
        "tls_ie_pcrel_hi" if is_add_upper => R_RISCV_TLS_GOT_HI20,
        "tls_gd_pcrel_hi" if is_add_upper => R_RISCV_TLS_GD_HI20,
        _ if is_load_upper || is_add_upper => return None,
        "lo" => R_RISCV_LO12_I + stores,
        "pcrel_lo" => R_RISCV_PCREL_LO12_I + stores,
        "tprel_lo" => R_RISCV_TPREL_LO12_I + stores,
        _ => return None,
    })
}

/// Whether funct3 is a rounding mode.
fn rounds(word: u32) -> bool {
    matches!(word & 0x7f, 0x43 | 0x47 | 0x4b | 0x4f)
        || word & 0x7f == 0x53 && matches!(word >> 27, 0..=3 | 8 | 11 | 24 | 26)
}

impl Reader {
    /// A number, or `%OPERATOR(VALUE)`. With no value, that is about the last `auipc`.
    fn relocatable(
        &mut self,
        a: &mut Assembler,
        cursor: &mut Cursor,
        range: Range<i64>,
    ) -> Option<i64> {
        if !cursor.eat("%") {
            return within(a, cursor, range);
        }
        let (operator, _) = (OPERATORS[cursor.one_of(&OPERATORS)?], cursor.need("(")?);
        let value = if cursor.peek()? == b')' {
            self.high_part?.into()
        } else {
            a.expression(cursor).ok()?
        };
        // `la` then loads the number itself.
        (value.as_number().is_none() || !operator.ends_with("pcrel_hi")).then_some(())?;
        self.operator = Some((operator, value));
        cursor.need(")").map(|()| 0)
    }
}

impl Rows for Reader {
    fn begin(&mut self) {
        (self.operator, self.is_masked) = (None, false);
    }

    fn operand(
        &mut self,
        a: &mut Assembler,
        hole: Hole,
        cursor: &mut Cursor,
        out: &mut [Operand],
    ) -> Option<()> {
        use OperandType::*;
        let number = match OperandType::ALL[hole.ty] {
            Register => {
                let bank = MACHINE.registers.class(hole.class(&MACHINE, 0)).bank;
                return register(cursor, bank).map(|register| out[0] = register.into());
            }
            Mem => {
                let base = |cursor: &mut Cursor| {
                    let base = cursor.need("(").and_then(|()| register(cursor, bank::GPRB));
                    base.filter(|_| cursor.eat(")"))
                };
                // The rows for whole vector registers have no room for an offset.
                let has_offset = { *cursor }.attempt(base).is_none()
                    && !MACHINE.name_of(hole.opcode).starts_with('v');
                let offset = if has_offset { self.relocatable(a, cursor, -2048..2048)? } else { 0 };
                out[..2].copy_from_slice(&[base(cursor)?.into(), Operand::imm(offset as i32)]);
                return Some(());
            }
            Block => return a.branch_target(cursor).map(|target| out[0] = target),
            Symbol => {
                let value = a.expression(cursor).ok().filter(|value| value.symbol.is_some())?;
                out[0] = a.symbolic(value, Modifier::NONE);
                return Some(());
            }
            Setting | Maskable => {
                let mask = |cursor: &mut Cursor| cursor.need(",").and(cursor.need("v0.t"));
                self.is_masked =
                    OperandType::ALL[hole.ty] == Maskable && cursor.attempt(mask).is_some();
                return Some(());
            }
            Simm12 => self.relocatable(a, cursor, -2048..2048)?,
            Upper => self.relocatable(a, cursor, 0..1 << 20)?,
            Shamt => within(a, cursor, 0..64)?,
            Shamtw | Uimm5 => within(a, cursor, 0..32)?,
            Simm5 => within(a, cursor, -16..16)?,
            Vtype => vector_type(a, cursor)?,
            Cc => hole
                .infix(cursor, &CONDITIONS)
                .filter(|&number| !CONDITIONS[number].is_empty())? as i64,
            Order => hole.infix(cursor, &ORDERS)? as i64,
        };
        out[0] = Operand::imm(number as i32);
        Some(())
    }

    fn emit(
        &mut self,
        a: &mut Assembler,
        (opcode, _): (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()> {
        let features = a.function.features;
        if self.operator.is_some() {
            a.function.features.0 &= !COMPRESSED.0;
        }
        a.encode(opcode, &[operands, self.is_masked.then_some(reg::V0.into()).as_slice()].concat());
        a.function.features = features;
        let word = a.code.bytes.first_chunk().map(|&word| u32::from_le_bytes(word));
        if let Some(mode) = self.rounding {
            let word = word.filter(|&word| rounds(word))? & !(7 << 12) | mode << 12;
            a.code.bytes[..4].copy_from_slice(&word.to_le_bytes());
        }
        if let Some((operator, value)) = self.operator {
            a.fixup(FixupKind(relocation(operator, word?)?), 0, value);
            if operator.ends_with("pcrel_hi") {
                self.high_part = Some(a.here());
            }
        }
        a.append(|_, kind, _| Some(kind))
    }

    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result {
        self.instruction(a, line)
    }
}
