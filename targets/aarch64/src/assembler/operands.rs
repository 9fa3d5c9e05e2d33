//! Parses operands, and refuses those that their row cannot encode.

use lanewright_arm_family::{Condition, byte_mask, float_immediate};
use lanewright_asm::{Assembler, Cursor, Dialect, Hole, Reach, Result, Rows, Value};
use lanewright_mir::{Modifier, Opcode, Operand, PhysReg, Type};

use super::{Reader, relocations};
use crate::encode::{access_scale, reach};
use crate::operands::{Extend, bitmask, is_addend, is_offset, register_number};
use crate::print::{OperandType, PATTERNS, PREFETCHES, SHIFTS};
use crate::{inst, reg};

const EXTENSIONS: [&str; 9] =
    ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx", "lsl"];

/// What the operands of the current row have shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    /// The lowest bits of the fields that name the stack pointer, and the zero register.
    stack_fields: u32,
    zero_fields: u32,
    last_member: Option<u32>,
    has_shift: bool,
    /// The bytes of the last register, if a literal can fill it.
    literal_size: Option<u8>,
    operator: Option<(&'static str, Value)>,
}

/// The fields in which 31 is the stack pointer, by the manual's groups of encodings.
fn stack_fields(word: u32) -> u32 {
    let (d, n, m, sets_flags) = (1, 1 << 5, 1 << 16, word >> 29 & 1 == 1);
    match word {
        _ if word >> 23 & 0x3f == 0b10_0010 || word >> 21 & 0xff == 0b0101_1001 => {
            if sets_flags {
                n
            } else {
                d | n
            }
        }
        _ if word >> 23 & 0x3f == 0b10_0100 && word >> 29 & 3 != 3 => d,
        _ if word & 0xffa0_f800 == 0x0420_5000 => d | m,
        _ if word >> 25 & 0b101 == 0b100 || word >> 25 & 0x4f == 0x42 => n,
        _ if word & 0xff3f_fc00 == 0x0520_3800 || word & 0xff3f_e000 == 0x0528_a000 => n,
        _ if word & 0xffff_e000 == 0xdac1_0000 => n,
        _ => 0,
    }
}

fn general(cursor: &mut Cursor, letter: &str) -> Option<PhysReg> {
    let names: &[&str] =
        if letter == "x" { &["xzr", "sp", "fp", "lr", "ip0", "ip1"] } else { &["wzr", "wsp"] };
    let special =
        |position: usize| [reg::XZR, reg::SP, reg::X29, reg::X30, reg::X16, reg::X17][position];
    let numbered = cursor.numbered(letter, 31).map(|number| PhysReg(reg::X0.0 + number as u16));
    numbered.or_else(|| cursor.one_of(names).map(special))
}

/// `, NAME #COUNT`, where the count may be missing.
fn modifier(a: &mut Assembler, cursor: &mut Cursor, names: &[&str]) -> Option<(u32, Option<i64>)> {
    cursor.attempt(|cursor| {
        let kind = cursor.need(",").and_then(|()| cursor.one_of(names))? as u32;
        match cursor.peek() {
            None | Some(b']') => Some((kind, None)),
            _ => Some((kind, Some(a.immediate(cursor)?))),
        }
    })
}

fn named(a: &mut Assembler, cursor: &mut Cursor, names: &str) -> Option<i64> {
    let by_name = cursor.attempt(|cursor| {
        let word = cursor.word();
        names.split(' ').position(|name| name.eq_ignore_ascii_case(word))
    });
    by_name.map(|number| number as i64).or_else(|| a.immediate(cursor))
}

impl Seen {
    fn register(&mut self, hole: Hole, cursor: &mut Cursor) -> Option<Operand> {
        let (letter, Reach { mask, places, .. }) =
            ([hole.letter], reach(hole.opcode, hole.position));
        let letter = std::str::from_utf8(&letter).ok()?;
        let register = match letter {
            "w" | "x" => general(cursor, letter)?,
            "p" => PhysReg(reg::P0.0 + cursor.numbered(letter, 16)? as u16),
            _ => PhysReg(reg::Q0.0 + cursor.numbered(letter, 32)? as u16),
        };
        self.literal_size = match letter {
            "w" | "s" => Some(4),
            "x" | "d" => Some(8),
            _ => None,
        };
        self.stack_fields |= if register == reg::SP { places } else { 0 };
        self.zero_fields |= if register == reg::XZR { places } else { 0 };
        let number = register_number(register.into());
        // A register that has no field follows the one before it.
        let previous = self.last_member.replace(number).filter(|_| hole.in_list && mask == 0);
        let fits = previous
            .map_or(mask == 0 || number & !mask == 0, |previous| number == (previous + 1) % 32);
        fits.then_some(register.into())
    }

    /// Takes `:OPERATOR:VALUE`.
    fn operator(&mut self, a: &mut Assembler, cursor: &mut Cursor) -> Option<()> {
        self.operator = Some(cursor.attempt(|cursor| {
            cursor.eat("#");
            let operator = cursor.need(":").and_then(|()| cursor.one_of(relocations::OPERATORS))?;
            Some((
                relocations::OPERATORS[operator],
                cursor.need(":").and_then(|()| a.expression(cursor).ok())?,
            ))
        })?);
        Some(())
    }

    fn address(
        &mut self,
        a: &mut Assembler,
        cursor: &mut Cursor,
        scale: u32,
    ) -> Option<[Operand; 3]> {
        cursor.need("[")?;
        let base = general(cursor, "x").filter(|&base| base != reg::XZR)?.into();
        let mut parts = [base, Operand::imm(0), Operand::NONE];
        if cursor.eat(",") && self.operator(a, cursor).is_none() {
            let wide = general(cursor, "x");
            if let Some(index) = wide.or_else(|| general(cursor, "w")) {
                let (kind, count) = modifier(a, cursor, &EXTENSIONS).unwrap_or((8, None));
                let fits = if wide.is_some() { kind >= 7 } else { kind % 4 == 2 };
                (fits
                    && index != reg::SP
                    && count.is_none_or(|count| count == 0 || count == scale.into()))
                .then_some(())?;
                // For a single byte, a count of zero that is written sets the bit too.
                let is_scaled = count == Some(scale.into());
                parts = [
                    base,
                    if kind == 8 { Extend::NONE } else { Extend(kind) }.shifted(is_scaled.into()),
                    index.into(),
                ];
            } else {
                parts[1] = Operand::imm(
                    a.immediate(cursor).filter(|&offset| is_offset(offset, scale))? as i32,
                );
            }
        }
        cursor.need("]").map(|()| parts)
    }

    fn symbol(&mut self, a: &mut Assembler, cursor: &mut Cursor) -> Option<Operand> {
        if self.operator(a, cursor).is_some() {
            return Some(a.symbolic(self.operator?.1, Modifier::NONE));
        } else if cursor.eat("=") {
            let value = a.expression(cursor).ok()?;
            let label = a.literal(self.literal_size?, value);
            return Some(a.symbolic(label.into(), Modifier::NONE));
        }
        let value = a.place_or_offset(cursor)?;
        Some(a.symbolic(value, Modifier::NONE))
    }
}

impl Rows for Reader {
    fn begin(&mut self) {
        self.seen = Seen::default();
    }

    fn operand(
        &mut self,
        a: &mut Assembler,
        hole: Hole,
        cursor: &mut Cursor,
        out: &mut [Operand],
    ) -> Option<()> {
        use OperandType::*;
        let (seen, reach) = (&mut self.seen, reach(hole.opcode, hole.position));
        let number = match OperandType::ALL[hole.ty] {
            Register => return seen.register(hole, cursor).map(|register| out[0] = register),
            Mem => {
                return seen
                    .address(a, cursor, access_scale(hole.opcode))
                    .map(|parts| out[..3].copy_from_slice(&parts));
            }
            Block => return a.branch_target(cursor).map(|target| out[0] = target),
            // A number would be a distance in pages.
            Symbol if hole.opcode == inst::ADRP && a.immediate(&mut { *cursor }).is_some() => {
                return None;
            }
            Symbol => return seen.symbol(a, cursor).map(|symbol| out[0] = symbol),
            Imm | Addend if seen.operator(a, cursor).is_some() => {
                cursor.attempt(|cursor| {
                    modifier(a, cursor, &["lsl"]).filter(|each| each.1 == Some(12))
                });
                0
            }
            Addend => {
                let (number, shift) = (a.immediate(cursor)?, modifier(a, cursor, &["lsl"]));
                let shift = shift
                    .map_or(Some(0), |(_, count)| count.filter(|count| matches!(count, 0 | 12)))?;
                number.checked_mul(1 << shift).filter(|&number| is_addend(number))?
            }
            Lane if cursor
                .0
                .trim_start_matches(|digit: char| digit.is_ascii_digit())
                .starts_with('_') =>
            {
                reach.unsigned(cursor.take_while(|byte| byte.is_ascii_digit()).parse().ok()?)?
            }
            Imm | Lane => reach.unsigned(a.immediate(cursor)?)?,
            Simm => reach.signed(a.immediate(cursor)?)?,
            Pattern => reach.unsigned(named(a, cursor, PATTERNS)?)?,
            Prefetch => reach.unsigned(named(a, cursor, PREFETCHES)?)?,
            Rotation => a.immediate(cursor).filter(|turn| matches!(turn, 0 | 90 | 180 | 270))? / 90,
            OddRotation => a.immediate(cursor).filter(|turn| matches!(turn, 90 | 270))? / 180,
            Bitmask32 => bitmask(
                a.immediate(cursor).filter(|mask| matches!(mask >> 32, 0 | -1))? as u64,
                32,
            )?
            .small_imm()
            .into(),
            Bitmask64 => bitmask(a.immediate(cursor)? as u64, 64)?.small_imm().into(),
            Fimm => {
                cursor.eat("#");
                float_immediate(cursor.float::<f64>()?.to_bits(), Type::F64)?.small_imm().into()
            }
            Bytemask => byte_mask(a.immediate(cursor)? as u64)?.into(),
            Shift => {
                let (kind, count) = modifier(a, cursor, &SHIFTS).unwrap_or((0, Some(0)));
                seen.has_shift = true;
                i64::from(kind) << 6 | count.filter(|count| (0..64).contains(count))?
            }
            Extend => {
                let (kind, count) = modifier(a, cursor, &EXTENSIONS[..8])?;
                i64::from(kind) << 3
                    | Some(count.unwrap_or(0)).filter(|count| (0..=4).contains(count))?
            }
            Cc => cursor
                .one_of(&Condition::NAMES)
                .or_else(|| Some(2 + cursor.one_of(&["cs", "cc"])?))? as i64,
            Nonzero => hole.infix(cursor, &["z", "nz"])? as i64,
            Acquire => hole.infix(cursor, &["", "a"])? as i64,
            Release => hole.infix(cursor, &["", "l"])? as i64,
            Wide => return None,
        };
        out[0] = Operand::imm(number as i32);
        Some(())
    }

    /// An offset or a shift of zero, and a count of all lanes.
    fn omit(&self, syntax: &[u8], operands: &mut [Operand]) -> usize {
        let length = syntax.iter().position(|&byte| byte == b']').unwrap_or(syntax.len());
        let (mut rest, mut usual) = (&syntax[..length], (length < syntax.len()).then_some(0));
        loop {
            rest = match rest {
                [] => return length,
                [b',' | b' ', rest @ ..] | [b'm', b'u', b'l', b' ', b'v', b'l', rest @ ..] => rest,
                [b'#', b'0', rest @ ..] if usual == Some(0) => rest,
                [b'l', b's', b'l', rest @ ..] | [b'm', b'u', b'l', rest @ ..] => {
                    usual = Some(i32::from(syntax[length - rest.len() - 3] == b'm'));
                    rest
                }
                [position @ 128..=255, ty, rest @ ..] => {
                    operands[usize::from(position - 128)] =
                        match (OperandType::ALL[usize::from(*ty)], usual) {
                            (OperandType::Pattern, _) => Operand::imm(31),
                            (OperandType::Imm | OperandType::Simm, Some(usual)) => {
                                Operand::imm(usual)
                            }
                            _ => return 0,
                        };
                    rest
                }
                _ => return 0,
            };
        }
    }

    fn emit(
        &mut self,
        a: &mut Assembler,
        (opcode, _): (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()> {
        let Seen { operator, .. } = self.seen;
        a.encode(opcode, operands);
        let branch = a.code.open_branch().map(|(_, bits)| bits);
        let word = a.code.bytes.first_chunk().map(|&word| u32::from_le_bytes(word)).or(branch)?;
        let is_sum = word >> 24 & 0x1f == 0b01011;
        let is_wrong = self.seen.stack_fields & !stack_fields(word) != 0
            || self.seen.zero_fields & stack_fields(word) != 0
            || self.seen.has_shift
                && (word >> 31 == 0 && word >> 15 & 1 == 1 || is_sum && word >> 22 & 3 == 3);
        let relocation = match operator {
            _ if is_wrong => return None,
            Some((operator, _)) => Some(relocations::choose(operator, word)?),
            None => None,
        };
        if branch.is_none() {
            let word = word | self.step | relocation.map_or(0, |(_, bits)| bits);
            a.code.bytes[..4].copy_from_slice(&word.to_le_bytes());
        }
        if let Some(((kind, _), (_, value))) =
            relocation.zip(operator).filter(|_| a.code.open_fixups().next().is_none())
        {
            a.fixup(kind, 0, value);
        }
        a.append(|_, plain, _| Some(relocation.map_or(plain, |(kind, _)| kind)))
    }

    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result {
        self.instruction(a, line)
    }
}
