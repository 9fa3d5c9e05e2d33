//! What is neither a row nor an alias: constants, calls through any register, fences, the control
//! and status registers, and `.insn`.

use lanewright_asm::{Assembler, Cursor, Dialect, fits_signed};
use lanewright_mc::{FixupKind, elf};
use lanewright_mir::PhysReg;

use super::Reader;
use super::operands::{named, register, within};
use crate::operands::{register_number, split_immediate};
use crate::{MACHINE, bank, feature, reg};

#[rustfmt::skip]
const STATUS_REGISTERS: [(&str, i64); 36] = [
    ("fflags", 1), ("frm", 2), ("fcsr", 3), ("vstart", 8), ("vxsat", 9), ("vxrm", 10), ("vcsr", 15),
    ("seed", 0x15), ("cycle", 0xc00), ("time", 0xc01), ("instret", 0xc02), ("vl", 0xc20),
    ("vtype", 0xc21), ("vlenb", 0xc22), ("sstatus", 0x100), ("sie", 0x104), ("stvec", 0x105),
    ("sscratch", 0x140), ("sepc", 0x141), ("scause", 0x142), ("stval", 0x143), ("sip", 0x144),
    ("satp", 0x180), ("mstatus", 0x300), ("misa", 0x301), ("medeleg", 0x302), ("mideleg", 0x303),
    ("mie", 0x304), ("mtvec", 0x305), ("mscratch", 0x340), ("mepc", 0x341), ("mcause", 0x342),
    ("mtval", 0x343), ("mip", 0x344), ("mcycle", 0xb00), ("mhartid", 0xf14),
];

fn number_of(register: PhysReg) -> u32 {
    register_number(register.into())
}

/// A general register and the comma after it.
fn general(cursor: &mut Cursor) -> Option<PhysReg> {
    register(cursor, bank::GPRB).filter(|_| cursor.eat(",") || cursor.is_done())
}

/// The lines that put `value` in the register `to`.
fn constant(to: &str, value: i64, lines: &mut Vec<String>) {
    let (high, low) = split_immediate(value);
    if fits_signed(value, 32) && high == 0 {
        return lines.push(format!("addi {to}, zero, {low}"));
    }
    let mut add = "addi";
    if fits_signed(value, 32) {
        lines.push(format!("lui {to}, {high}"));
        add = if fits_signed(value - i64::from(low), 32) { add } else { "addiw" };
    } else {
        let upper = value.wrapping_sub(low.into());
        // `lui` shifts by twelve for nothing.
        let (zeros, rest) = (upper.trailing_zeros(), upper >> upper.trailing_zeros());
        let shift = if zeros > 12 && !fits_signed(rest, 12) && fits_signed(rest, 20) {
            zeros - 12
        } else {
            zeros
        };
        constant(to, upper >> shift, lines);
        lines.push(format!("slli {to}, {to}, {shift}"));
    }
    lines.extend((low != 0).then(|| format!("{add} {to}, {to}, {low}")));
}

/// The bits for some of `iorw`, in that order.
fn accesses(cursor: &mut Cursor) -> Option<u32> {
    let word = cursor.word();
    let bits = "iorw".chars().fold(0, |bits, letter| bits << 1 | u32::from(word.contains(letter)));
    (word == "0" || bits > 0 && bits.count_ones() as usize == word.len()).then_some(bits)
}

/// The two shifts that `sext.b` and its like mean where the text lacks their extension.
pub(super) fn extension_by_shifts(a: &Assembler, line: &str) -> Option<[String; 2]> {
    let (mnemonic, operands) = line.split_once([' ', '\t'])?;
    let (extension, right, amount) = match &*mnemonic.to_ascii_lowercase() {
        "sext.b" => (feature::ZBB, "srai", 56),
        "sext.h" => (feature::ZBB, "srai", 48),
        "zext.h" => (feature::ZBB, "srli", 48),
        "zext.w" => (feature::ZBA, "srli", 32),
        _ => return None,
    };
    let mut cursor = Cursor(operands);
    let (to, from) = (general(&mut cursor)?, register(&mut cursor, bank::GPRB)?);
    let [to, from] = [to, from].map(|it| MACHINE.registers.name_of(it));
    (cursor.is_done() && !a.function.features.has(extension))
        .then(|| [format!("slli {to}, {from}, {amount}"), format!("{right} {to}, {to}, {amount}")])
}

impl Reader {
    pub(super) fn pseudo(&mut self, a: &mut Assembler, mut cursor: Cursor) -> Option<()> {
        let (cursor, mut relocation) = (&mut cursor, None);
        let words = match cursor.word() {
            "li" | "lla" => {
                let (to, mut lines) = (MACHINE.registers.name_of(general(cursor)?), Vec::new());
                constant(to, a.number(cursor).ok().filter(|_| cursor.is_done())?, &mut lines);
                return lines.iter().try_for_each(|line| self.instruction(a, line).ok());
            }
            "la" => {
                let mnemonic = if self.is_pic.unwrap_or(a.is_part()) { "lga" } else { "lla" };
                let mut load = |mnemonic| self.instruction(a, &[mnemonic, cursor.0].concat()).ok();
                return load(mnemonic).or_else(|| load("li"));
            }
            "jal" => {
                let link = cursor.attempt(general).unwrap_or(reg::RA);
                relocation = Some((elf::R_RISCV_JAL, a.place_or_offset(cursor)?));
                vec![0x6f | number_of(link) << 7]
            }
            mnemonic @ ("call" | "jump") => {
                let link = if mnemonic == "call" { general(cursor)? } else { reg::ZERO };
                relocation = Some((elf::R_RISCV_CALL_PLT, a.expression(cursor).ok()?));
                let through = number_of(if mnemonic == "call" {
                    link
                } else {
                    cursor.need(",").and(general(cursor))?
                });
                vec![0x17 | through << 7, 0x67 | number_of(link) << 7 | through << 15]
            }
            "fence" => {
                vec![0x0f | accesses(cursor)? << 24 | cursor.need(",").and(accesses(cursor))? << 20]
            }
            mnemonic => {
                let funct3 = ["", "w", "s", "c", "", "wi", "si", "ci"]
                    .iter()
                    .position(|end| !end.is_empty() && mnemonic.strip_prefix("csrr") == Some(end))?
                    as u32;
                let result = number_of(general(cursor)?);
                let named =
                    STATUS_REGISTERS.iter().find(|(name, _)| cursor.one_of(&[name]).is_some());
                let status =
                    named.map(|each| each.1).or_else(|| within(a, cursor, 0..4096))? as u32;
                cursor.need(",")?;
                let source = cursor
                    .attempt(general)
                    .filter(|_| funct3 < 4)
                    .map(|source| (funct3, number_of(source)));
                let (funct3, source) =
                    source.or_else(|| Some((funct3 | 4, within(a, cursor, 0..32)? as u32)))?;
                vec![0x73 | result << 7 | funct3 << 12 | source << 15 | status << 20]
            }
        };
        cursor.is_done().then_some(())?;
        relocation.into_iter().for_each(|(kind, value)| a.fixup(FixupKind(kind), 0, value));
        words.into_iter().for_each(|word| a.instruction(&word.to_le_bytes()));
        Some(())
    }
}

/// `.insn` with a whole instruction, or with the fields of the formats R, I, S and U.
pub(super) fn by_fields(a: &mut Assembler, cursor: &mut Cursor) -> Option<()> {
    let layouts: [&[(u32, u32)]; 5] = [
        &[(12, 3), (25, 7), (7, 0), (15, 0), (20, 0)],
        &[(12, 3), (25, 2), (7, 0), (15, 0), (20, 0), (27, 0)],
        &[(12, 3), (7, 0)],
        &[(12, 3), (20, 0)],
        &[(7, 0), (12, 20)],
    ];
    let Some(format) = cursor.one_of(&["r", "r4", "i", "s", "u"]) else {
        let first = a.constant(cursor).ok()?;
        let bits = if cursor.eat(",") { a.constant(cursor).ok()? } else { first };
        a.instruction(&bits.to_le_bytes()[..if bits & 3 == 3 { 4 } else { 2 }]);
        return (bits >> 32 == 0).then_some(());
    };
    let custom = cursor.one_of(&["custom_0", "custom_1", "custom_2", "custom_3"]);
    let mut word = custom
        .map(|number| [0x0b, 0x2b, 0x5b, 0x7b][number])
        .or_else(|| within(a, cursor, 0..128))? as u32;
    // A width of zero stands for a register.
    for &(low, width) in layouts[format] {
        cursor.need(",")?;
        word |= if width == 0 {
            number_of(named(cursor)?)
        } else {
            within(a, cursor, 0..1 << width)? as u32
        } << low;
    }
    if let 2 | 3 = format {
        cursor.need(",")?;
        let source = named(cursor).filter(|_| cursor.eat(","));
        let offset = within(a, cursor, -2048..4096)? as u32;
        let base =
            source.or_else(|| cursor.need("(").and(named(cursor)).filter(|_| cursor.eat(")")))?;
        word |= number_of(base) << 15
            | if format == 2 { offset << 20 } else { offset >> 5 << 25 | (offset & 31) << 7 };
    }
    a.instruction(&word.to_le_bytes());
    Some(())
}
