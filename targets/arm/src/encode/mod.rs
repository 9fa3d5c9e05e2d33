//! Encodes instructions from their rows. `build/encoding.rs` explains the notation.

pub(crate) mod expand;

use lanewright_asm::Reach;
use lanewright_emit::{Code, Referent};
use lanewright_mc::{FixupKind, Label, elf};
use lanewright_mir::{Function, Opcode, Operand};

use crate::modifier;
use crate::operands::{Mode, register_number, rotated_byte};

/// What it takes to complete a word, beside its fields. `at` is the position of an operand.
#[derive(Clone, Copy, Debug)]
enum Form {
    Plain,
    Flexible { at: u8 },
    Memory { at: u8, mode: Mode },
    List,
    Branch,
    Relocated { at: u8, kind: u8, less: u8 },
    Literal,
    Mark { is_data: bool },
    Nothing,
    Expanded,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Register,
    Number,
    Predecessor,
    Negation,
}

include!(concat!(env!("OUT_DIR"), "/encodings.rs"));

const IMMEDIATE: u32 = 1 << 25;
const ADDS_OFFSET: u32 = 1 << 23;
const LOADS: u32 = 1 << 20;

/// The words of a row, from the first.
#[inline]
fn words(opcode: Opcode) -> impl Iterator<Item = &'static Word> {
    let first = &WORDS[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
    std::iter::successors(Some(first), |word| {
        (word.next != 0).then(|| &WORDS[usize::from(word.next)])
    })
}

/// What a row of one word holds of the operand at `position`.
pub(crate) fn reach(opcode: Opcode, position: usize) -> Reach {
    let fields = words(opcode).flat_map(Word::fields);
    fields.filter(|field| usize::from(field.operand) == position).fold(
        Reach::default(),
        |reach, field| Reach {
            is_from_one: matches!(field.source, Source::Negation | Source::Predecessor),
            ..reach.with_field(field.low, field.width, field.skipped)
        },
    )
}

/// The bytes of an instruction's code.
pub(crate) fn size(opcode: Opcode, operands: &[Operand]) -> u32 {
    if opcode.0 < Opcode::FIRST_TARGET {
        return 0;
    }
    let steps = expand::steps(opcode, operands);
    if !steps.is_empty() {
        return steps.iter().map(|(opcode, operands)| size(*opcode, operands)).sum();
    }
    4 * words(opcode).filter(|word| !matches!(word.form, Form::Mark { .. } | Form::Nothing)).count()
        as u32
}

#[inline]
fn with_fields(word: &Word, operands: &[Operand]) -> u32 {
    word.fields().iter().fold(word.bits, |bits, field| {
        let operand = operands[usize::from(field.operand)];
        bits | field.place(match field.source {
            Source::Register => register_number(operand) as i32,
            Source::Number => operand.small_imm(),
            Source::Negation => -operand.small_imm(),
            Source::Predecessor => operand.small_imm() - 1,
        })
    })
}

#[inline]
fn flexible(parts: &[Operand]) -> u32 {
    let value = parts[1].small_imm() as u32;
    match parts[0] {
        Operand::NONE => IMMEDIATE | rotated_byte(value).expect("the selector has tried it"),
        register => register_number(register) | value,
    }
}

/// `None` if the offset is out of reach.
#[inline]
fn address(parts: &[Operand], mode: Mode) -> Option<u32> {
    let (base, middle, index) = (register_number(parts[0]) << 16, parts[1].small_imm(), parts[2]);
    if index != Operand::NONE {
        let indexes = if mode == Mode::Word { IMMEDIATE } else { 0 };
        return Some(base | ADDS_OFFSET | indexes | register_number(index) | middle as u32);
    }
    let (sign, offset) = (if middle < 0 { 0 } else { ADDS_OFFSET }, middle.unsigned_abs());
    let field = match mode {
        Mode::Word => offset,
        Mode::Short => 1 << 22 | offset >> 4 << 8 | offset & 15,
        Mode::Float => offset / 4,
    };
    mode.holds(middle.into()).then_some(base | sign | field)
}

/// A single register is pushed by `str` and popped by `ldr`.
fn with_list(bits: u32, list: u32) -> u32 {
    match (list.count_ones(), bits & LOADS) {
        (1, 0) => 0xe52d_0004 | list.trailing_zeros() << 12,
        (1, _) => 0xe49d_0004 | list.trailing_zeros() << 12,
        _ => bits | list,
    }
}

pub(crate) struct Encoder<'a> {
    pub function: &'a Function,
    pub code: &'a mut Code,
}

impl Encoder<'_> {
    pub fn encode(&mut self, opcode: Opcode, operands: &[Operand]) {
        for word in words(opcode) {
            let bits = with_fields(word, operands);
            let bits = match word.form {
                Form::Plain => bits,
                Form::Flexible { at } => bits | flexible(&operands[at.into()..]),
                Form::Memory { at, mode } => match address(&operands[at.into()..], mode) {
                    Some(address) => bits | address,
                    None => return self.expand(opcode, operands),
                },
                Form::List => with_list(bits, operands[0].small_imm() as u32),
                Form::Branch => return self.code.branch(0, bits, Label(operands[0].block().0)),
                Form::Relocated { at, kind, less } => {
                    self.fixup(kind.into(), operands[usize::from(at)], less);
                    bits
                }
                Form::Literal => {
                    let kind = match self.function.symbols[operands[0].symbol()].modifier {
                        modifier::GOT_PREL => elf::R_ARM_GOT_PREL,
                        modifier::GOTTPOFF => elf::R_ARM_TLS_IE32,
                        modifier::TPOFF => elf::R_ARM_TLS_LE32,
                        modifier::TLSGD => elf::R_ARM_TLS_GD32,
                        _ => elf::R_ARM_ABS32,
                    };
                    self.fixup(kind, operands[0], 0);
                    0
                }
                Form::Mark { is_data } => {
                    return self.code.mark(if is_data { b"$d" } else { b"$a" });
                }
                Form::Nothing => return,
                Form::Expanded => return self.expand(opcode, operands),
            };
            self.code.bytes.extend_from_slice(&bits.to_le_bytes());
        }
    }

    #[inline(never)]
    fn expand(&mut self, opcode: Opcode, operands: &[Operand]) {
        for (opcode, operands) in expand::steps(opcode, operands) {
            self.encode(opcode, &operands);
        }
    }

    fn fixup(&mut self, kind: u32, symbol: Operand, less: u8) {
        let addend = self.function.symbols[symbol.symbol()].offset.wrapping_sub(less.into());
        self.code.fixup(FixupKind(kind), Referent::Symbol(symbol.symbol()), addend);
    }
}
