//! Encodes instructions from their rows. `build/encoding.rs` explains the notation.

pub(crate) mod branch;
pub(crate) mod expand;

use lanewright_asm::Reach;
use lanewright_emit::{Code, Referent};
use lanewright_mc::{FixupKind, Label, elf};
use lanewright_mir::{Function, Opcode, Operand, OperandKind};

use crate::operands::{Extend, is_addend, is_offset, is_scaled_offset, register_number};

/// What it takes to complete a word, beside its fields. `at` is the position of an operand.
#[derive(Clone, Copy, Debug)]
enum Form {
    Plain,
    Addend { at: u8 },
    Memory { at: u8, scale: u8 },
    Branch { width: u8 },
    Relocated { at: u8, kind: u16 },
    Expanded,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Register,
    Number,
    Negation,
    Complement,
    Predecessor,
}

include!(concat!(env!("OUT_DIR"), "/encodings.rs"));

const SUBTRACTS: u32 = 1 << 30;
const SCALED_OFFSET: u32 = 1 << 24;
const REGISTER_OFFSET: u32 = 0x20_0800;

/// The relocation for the low part of an address, by the logarithm of the access's size.
pub(crate) const LOW_PARTS: [u32; 5] = [
    elf::R_AARCH64_LDST8_ABS_LO12_NC,
    elf::R_AARCH64_LDST16_ABS_LO12_NC,
    elf::R_AARCH64_LDST32_ABS_LO12_NC,
    elf::R_AARCH64_LDST64_ABS_LO12_NC,
    elf::R_AARCH64_LDST128_ABS_LO12_NC,
];

#[inline]
fn first_word(opcode: Opcode) -> &'static Word {
    &WORDS[usize::from(opcode.0 - Opcode::FIRST_TARGET)]
}

/// What a row of one word holds of the operand at `position`.
pub(crate) fn reach(opcode: Opcode, position: usize) -> Reach {
    let fields = first_word(opcode).fields().iter();
    fields.filter(|field| usize::from(field.operand) == position).fold(
        Reach::default(),
        |reach, field| Reach {
            is_from_one: matches!(field.source, Source::Negation | Source::Predecessor),
            ..reach.with_field(field.low, field.width, field.skipped)
        },
    )
}

/// The logarithm of the bytes that a row with an address accesses.
pub(crate) fn access_scale(opcode: Opcode) -> u32 {
    if let Form::Memory { scale, .. } = first_word(opcode).form { scale.into() } else { 0 }
}

impl Word {
    #[inline]
    fn with_fields(&self, operands: &[Operand]) -> u32 {
        self.fields().iter().fold(self.bits, |bits, field| {
            let operand = operands[usize::from(field.operand)];
            let value = match field.source {
                Source::Register => return bits | register_number(operand) << field.low,
                Source::Number => operand.small_imm(),
                Source::Negation => operand.small_imm().wrapping_neg(),
                Source::Complement => !operand.small_imm(),
                Source::Predecessor => operand.small_imm().wrapping_sub(1),
            };
            bits | field.place(value)
        })
    }
}

pub(crate) struct Encoder<'a> {
    pub function: &'a Function,
    pub code: &'a mut Code,
}

impl Encoder<'_> {
    pub fn encode(&mut self, opcode: Opcode, operands: &[Operand]) {
        let mut word = first_word(opcode);
        loop {
            let bits = word.with_fields(operands);
            let completed = match word.form {
                Form::Plain => Some(bits),
                Form::Addend { at } => with_addend(bits, operands[usize::from(at)].small_imm()),
                Form::Memory { at, scale } => {
                    self.with_address(bits, &operands[at.into()..], scale.into())
                }
                Form::Relocated { at, kind } => {
                    self.fixup(kind.into(), operands[usize::from(at)]);
                    Some(bits)
                }
                Form::Branch { width } => {
                    return self.code.branch(
                        branch::kind(width),
                        bits,
                        Label(operands[0].block().0),
                    );
                }
                Form::Expanded => None,
            };
            let Some(bits) = completed else { return self.expand(opcode, operands) };
            self.code.bytes.extend_from_slice(&bits.to_le_bytes());
            match word.next {
                0 => return,
                next => word = &WORDS[usize::from(next)],
            }
        }
    }

    #[inline(never)]
    fn expand(&mut self, opcode: Opcode, operands: &[Operand]) {
        for (opcode, operands) in expand::steps(self.function, opcode, operands) {
            self.encode(opcode, &operands);
        }
    }

    fn fixup(&mut self, kind: u32, symbol: Operand) {
        let addend = self.function.symbols[symbol.symbol()].offset;
        self.code.fixup(FixupKind(kind), Referent::Symbol(symbol.symbol()), addend);
    }

    #[inline]
    fn with_address(&mut self, bits: u32, address: &[Operand], scale: u32) -> Option<u32> {
        let (bits, middle, index) =
            (bits | register_number(address[0]) << 5, address[1], address[2]);
        if middle.kind == OperandKind::Symbol {
            self.fixup(LOW_PARTS[scale as usize], middle);
            return Some(bits | SCALED_OFFSET);
        } else if index.kind != OperandKind::None {
            let (extend, count) = Extend::with_count(middle);
            let mode = extend.0 << 13 | u32::from(count != 0) << 12;
            return Some(bits | REGISTER_OFFSET | register_number(index) << 16 | mode);
        }
        let offset = middle.small_imm();
        if is_scaled_offset(offset.into(), scale) {
            return Some(bits | SCALED_OFFSET | (offset as u32) >> scale << 10);
        }
        is_offset(offset.into(), scale).then_some(bits | (offset as u32 & 0x1ff) << 12)
    }
}

#[inline]
fn with_addend(bits: u32, addend: i32) -> Option<u32> {
    let (bits, magnitude) =
        (if addend < 0 { bits ^ SUBTRACTS } else { bits }, addend.unsigned_abs());
    let field = if magnitude < 1 << 12 { magnitude } else { 1 << 12 | magnitude >> 12 };
    is_addend(addend.into()).then_some(bits | field << 10)
}
