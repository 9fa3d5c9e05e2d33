//! Parses operands, and refuses those that their row cannot encode.

use lanewright_arm_family::{byte_mask, float_immediate};
use lanewright_asm::{Assembler, Cursor, Hole, Result, Rows, Value};
use lanewright_mc::{FixupKind, elf};
use lanewright_mir::{Effects, Modifier, Opcode, Operand, PhysReg, Type};

use super::{Reader, TABLE, condition_number, lists, relocations};
use crate::encode::reach;
use crate::inline::CONDITIONS;
use crate::operands::{Mode, rotated_byte};
use crate::print::OperandType;
use crate::{MACHINE, class, inst, reg};

const BEFORE: u32 = 1 << 24;
const UPWARDS: u32 = 1 << 23;
pub(super) const WRITES_BACK: u32 = 1 << 21;

/// What the operands of the current row have shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    /// The bits in which the word differs from what the encoder makes.
    flipped: u32,
    last_register: Option<u32>,
    /// The bytes of the registers so far, which a literal has to fill.
    register_bytes: u8,
    relocation: Option<(FixupKind, Value)>,
}

pub(super) fn core(cursor: &mut Cursor) -> Option<u32> {
    #[rustfmt::skip]
    const NAMES: [&str; 16] = ["a1", "a2", "a3", "a4", "v1", "v2", "v3", "v4", "v5", "sb", "sl", "fp", "ip", "sp", "lr", "pc"];
    cursor.numbered("r", 16).or_else(|| cursor.one_of(&NAMES).map(|number| number as u32))
}

fn nth(first: PhysReg, number: u32) -> Operand {
    PhysReg(first.0 + number as u16).into()
}

/// The bits for what may follow a register: a shift by a number or, if `by_register`, by that.
fn shift(a: &mut Assembler, cursor: &mut Cursor, by_register: bool) -> Option<u32> {
    let names = ["lsl", "lsr", "asr", "ror", "asl", "", "", "rrx"];
    let Some(kind) = cursor.attempt(|cursor| cursor.need(",").and_then(|()| cursor.one_of(&names)))
    else {
        return Some(0);
    };
    let bits = (kind as u32 & 3) << 5;
    if names[kind] == "rrx" {
        return Some(bits);
    } else if let Some(register) = core(cursor) {
        return by_register.then_some(bits | register << 8 | 1 << 4);
    }
    match a.immediate(cursor)? {
        0 => Some(0),
        32 if matches!(kind, 1 | 2) => Some(bits),
        count => (1..32).contains(&count).then_some(bits | (count as u32) << 7),
    }
}

fn word(a: &mut Assembler, cursor: &mut Cursor) -> Option<u32> {
    a.immediate(cursor).filter(|number| matches!(number >> 32, 0 | -1)).map(|number| number as u32)
}

impl Seen {
    /// A register of the other bank becomes the d register of its number, since only that counts.
    fn register(&mut self, hole: Hole, cursor: &mut Cursor) -> Option<Operand> {
        let class = hole.class(&MACHINE, 0);
        let (first, number) = match hole.letter {
            b'r' => (reg::R0, core(cursor)?),
            b's' => (reg::S0, cursor.numbered("s", 32)?),
            b'q' => (reg::D0, 2 * cursor.numbered("q", 16)?),
            letter => (reg::D0, cursor.numbered("d", 32)?.checked_sub((letter == b'D').into())?),
        };
        self.register_bytes += if first == reg::D0 { 8 } else { 4 };
        let limit = match class {
            class::DPR_LOW | class::QPR_LOW => 16,
            class::DPR_FIRST | class::QPR_FIRST => 8,
            _ => 32,
        };
        // A register that has no field follows the one before it.
        let follows = reach(hole.opcode, hole.position).mask == 0
            && hole.letter != b'D'
            && (hole.in_list || first == reg::R0);
        let previous = self.last_register.replace(number).filter(|_| follows);
        let step = if class == class::QPR { 2 } else { 1 };
        let is_next = |previous: u32| {
            number == previous + step && (hole.in_list || previous.is_multiple_of(2))
        };
        (number < limit && previous.is_none_or(is_next)).then(|| nth(first, number))
    }

    fn offset(
        &mut self,
        a: &mut Assembler,
        cursor: &mut Cursor,
        mode: Mode,
    ) -> Option<[Operand; 2]> {
        let index =
            cursor.attempt(|cursor| Some((!cursor.eat("+") && cursor.eat("-"), core(cursor)?)));
        if let Some((subtracts, index)) = index {
            self.flipped ^= if subtracts { UPWARDS } else { 0 };
            let bits = shift(a, cursor, false)
                .filter(|&bits| mode == Mode::Word || mode == Mode::Short && bits == 0)?;
            return Some([Operand::imm(bits as i32), nth(reg::R0, index)]);
        }
        let is_negative = { *cursor }.eat("#-");
        let offset = a.immediate(cursor).filter(|&offset| mode.holds(offset))?;
        self.flipped ^= if is_negative && offset == 0 { UPWARDS } else { 0 };
        Some([Operand::imm(offset as i32), Operand::NONE])
    }

    fn address(
        &mut self,
        a: &mut Assembler,
        cursor: &mut Cursor,
        mode: Mode,
    ) -> Option<[Operand; 3]> {
        let mut offset = [Operand::imm(0), Operand::NONE];
        if !cursor.eat("[") {
            let (is_literal, value) = (cursor.eat("="), a.expression(cursor).ok()?);
            let size = self.register_bytes.clamp(4, 8);
            let label = if is_literal { a.literal(size, value).into() } else { value };
            self.relocation = Some((relocations::in_access(mode), label.plus(-8)));
            return label.symbol.is_some().then_some([reg::PC.into(), offset[0], offset[1]]);
        }
        let (base, is_inside) = (core(cursor)?, cursor.eat(","));
        if is_inside {
            offset = self.offset(a, cursor, mode)?;
        }
        cursor.need("]")?;
        if mode != Mode::Float && cursor.eat("!") {
            self.flipped ^= WRITES_BACK;
        } else if mode != Mode::Float && !is_inside && cursor.eat(",") {
            self.flipped ^= BEFORE;
            offset = self.offset(a, cursor, mode)?;
        }
        Some([nth(reg::R0, base), offset[0], offset[1]])
    }

    /// Takes `:lower16:VALUE` or `:upper16:VALUE`.
    fn half(&mut self, a: &mut Assembler, cursor: &mut Cursor) -> Option<()> {
        self.relocation = Some(cursor.attempt(|cursor| {
            cursor.eat("#");
            let upper =
                cursor.need(":").and_then(|()| cursor.one_of(&["lower16", "upper16"]))? as u32;
            Some((
                FixupKind(elf::R_ARM_MOVW_ABS_NC + upper),
                cursor.need(":").and_then(|()| a.expression(cursor).ok())?,
            ))
        })?);
        Some(())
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
        let effects = MACHINE.effects(hole.opcode);
        let is_branch = effects.contains(Effects::CALL) || effects.contains(Effects::TERMINATOR);
        let (seen, reach, ty) =
            (&mut self.seen, reach(hole.opcode, hole.position), OperandType::ALL[hole.ty]);
        let number = |number: i64| Operand::imm(number as i32);
        let parts: &[Operand] = match ty {
            Register => &[seen.register(hole, cursor)?],
            Op2 => &match core(cursor) {
                Some(register) => [nth(reg::R0, register), number(shift(a, cursor, true)?.into())],
                None => [
                    Operand::NONE,
                    number(word(a, cursor).filter(|&value| rotated_byte(value).is_some())?.into()),
                ],
            },
            Mem => &seen.address(a, cursor, Mode::Word)?,
            Mem8 => &seen.address(a, cursor, Mode::Short)?,
            MemVfp => &seen.address(a, cursor, Mode::Float)?,
            Imm if matches!(hole.opcode, inst::MOVW | inst::MOVT)
                && seen.half(a, cursor).is_some() =>
            {
                &[number(0)]
            }
            // The field says zero for 32.
            Imm if hole.position == 3
                && matches!(
                    hole.opcode,
                    inst::AS_PKHTB_SHIFTED | inst::AS_SSAT_ASR | inst::AS_USAT_ASR
                ) =>
            {
                &[number(a.immediate(cursor).filter(|count| (1..=32).contains(count))? % 32)]
            }
            Imm | Lane => &[number(reach.unsigned(a.immediate(cursor)?)?)],
            List => &[number(lists::cores(cursor)?.into())],
            Cc => &[number(condition_number(hole.infix(cursor, &CONDITIONS)?).into())],
            Fimm => {
                cursor.eat("#");
                &[float_immediate(cursor.float::<f64>()?.to_bits(), Type::F64)?]
            }
            Half | HalfLow | HalfFirst => {
                let count = MACHINE.registers.class(hole.class(&MACHINE, 0)).registers.len;
                &[nth(reg::D0, cursor.numbered("d", count)?), number(0)]
            }
            Moved => {
                let value = word(a, cursor)?;
                let most = if MACHINE.name_of(hole.opcode).ends_with('h') { 16 } else { 32 };
                if let Some(at) = (0..most).step_by(8).find(|at| value & !(0xff << at) == 0) {
                    &[number((value >> at).into()), number(at)]
                } else {
                    // Only a move can have ones below its byte.
                    let moves = most == 32 && !MACHINE.name_of(hole.opcode).starts_with("as.");
                    let has_ones = |at: &i64| moves && value & !(0xff << at) == (1 << at) - 1;
                    let at = [8, 16].into_iter().find(has_ones)?;
                    self.seen.flipped = if at == 8 { 0xc00 } else { 0xd00 };
                    &[number((value >> at).into()), number(0)]
                }
            }
            Mask => &[number(byte_mask(a.immediate(cursor)? as u64)?.into())],
            // Assemblers disagree on where a mere number leads.
            Block | Symbol if is_branch && a.immediate(&mut { *cursor }).is_some() => return None,
            Block => &[a.branch_target(cursor)?],
            Symbol => {
                let value =
                    core(&mut { *cursor }).is_none().then(|| a.place_or_offset(cursor))??;
                &[a.symbolic(value, Modifier::NONE)]
            }
            // Another row has the same text for each of these.
            Wide | Count | Single | AsLane => return None,
        };
        out[..parts.len()].copy_from_slice(parts);
        Some(())
    }

    fn emit(
        &mut self,
        a: &mut Assembler,
        (opcode, _): (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()> {
        if let (inst::SBFX | inst::UBFX, [.., low, width]) = (opcode, &*operands) {
            (low.small_imm() + width.small_imm() <= 32).then_some(())?;
        }
        a.encode(opcode, operands);
        match a.code.bytes.first_chunk_mut() {
            Some(word) => {
                *word =
                    self.conditional(u32::from_le_bytes(*word) ^ self.seen.flipped)?.to_le_bytes()
            }
            None => self.condition.is_none().then_some(())?,
        }
        self.seen.relocation.into_iter().for_each(|(kind, value)| a.fixup(kind, 0, value));
        // The linker can change only a call with no condition to one that switches to Thumb.
        let is_plain = self.condition.is_none_or(|condition| condition == super::ALWAYS);
        a.append(|_, kind, _| {
            Some(if kind.0 == elf::R_ARM_CALL && !is_plain {
                FixupKind(elf::R_ARM_JUMP24)
            } else {
                kind
            })
        })
    }

    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result {
        TABLE.assemble(self, a, line)
    }
}
