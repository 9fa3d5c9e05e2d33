//! Encodes instructions from their rows, compressed wherever an assembler would.
//!
//! The fields are those of the ISA manual's "Base Instruction Formats".

pub(crate) mod branch;
mod compress;
mod sequences;

use lanewright_emit::{Code, Referent};
use lanewright_mc::{FixupKind, Label, elf};
use lanewright_mir::{Function, Modifier, Opcode, Operand, OperandKind, SymbolId};

use crate::operands::{Condition, register_number};
use crate::vector::setting::is_masked;
use crate::{feature, inst, modifier, reg};

/// Where the operand `Encoding::other` goes, or which sequence the row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Registers,
    Immediate,
    Store,
    Upper,
    /// Five bits in place of rs1.
    Small,
    /// The same for the operand before it.
    SmallAndImmediate,
    /// Like `Registers` and `Small`, but `vm` is cleared if a mask follows the setting.
    Maskable,
    MaskableSmall,
    Ordered,
    Jump,
    Branch,
    Call,
    TailCall,
    LongJump,
    Select,
    CompareExchange,
    MaskedExchange,
    Probe,
}

const ABSENT: u8 = u8::MAX;

const LUI: u32 = 0x37;
const AUIPC: u32 = 0x17;
const JALR: u32 = 0x67;

/// A row's encoding; `build/encoding.rs` explains the notation.
#[derive(Clone, Copy, Debug)]
struct Encoding {
    form: Form,
    /// Everything that no operand gives.
    bits: u32,
    /// The positions of the operands for rd, rs1, rs2 and rs3, or `ABSENT`.
    registers: [u8; 4],
    /// The position of the operand that is no register.
    other: u8,
}

impl Encoding {
    const EMPTY: Self = Self { form: Form::Registers, bits: 0, registers: [ABSENT; 4], other: 0 };
}

include!(concat!(env!("OUT_DIR"), "/encodings.rs"));

pub(crate) struct Encoder<'a> {
    pub function: &'a Function,
    pub code: &'a mut Code,
}

impl Encoder<'_> {
    pub fn encode(&mut self, opcode: Opcode, operands: &[Operand]) {
        let row = &ENCODINGS[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
        let mut word = row.bits;
        for (position, shift) in row.registers.into_iter().zip([7, 15, 20, 27]) {
            if position != ABSENT {
                word |= register_number(operands[usize::from(position)]) << shift;
            }
        }
        let other = || operands[usize::from(row.other)];
        let number = || other().small_imm() as u32;
        match row.form {
            Form::Registers => self.word(word),
            Form::Immediate | Form::Store if other().kind == OperandKind::Symbol => {
                let base = operands[usize::from(row.other) - 1];
                self.with_symbol(word, row.form == Form::Store, base, other().symbol());
            }
            Form::Immediate => self.word(word | number() << 20),
            Form::Store => self.word(word | number() >> 5 << 25 | (number() & 31) << 7),
            Form::Upper => self.word(word | number() << 12),
            Form::Small => self.full_word(word | (number() & 31) << 15),
            Form::SmallAndImmediate => {
                self.full_word(word | (operands[1].small_imm() as u32 & 31) << 15 | number() << 20)
            }
            Form::Maskable | Form::MaskableSmall => {
                let small = if row.form == Form::Maskable { 0 } else { (number() & 31) << 15 };
                self.full_word(word & !(u32::from(is_masked(operands)) << 25) | small)
            }
            Form::Ordered => self.word(word | (number() & 3) << 25),
            Form::Jump => self.jump(Label(operands[0].block().0)),
            Form::Branch => {
                let (target, condition) =
                    (Label(operands[0].block().0), Condition::of(operands[1]));
                self.branch(condition, operands[2], operands[3], target);
            }
            Form::Call => self.call(reg::RA.into(), reg::RA.into(), operands[0].symbol()),
            Form::TailCall => self.call(reg::ZERO.into(), reg::T1.into(), operands[0].symbol()),
            Form::LongJump => self.long_jump(operands),
            Form::Select => self.select(opcode, operands),
            Form::CompareExchange | Form::MaskedExchange => self.exchange(opcode, operands),
            Form::Probe => self.probe(opcode, operands),
        }
    }

    fn compresses(&self) -> bool {
        self.function.features.has(feature::ZCA)
    }

    #[inline]
    fn word(&mut self, word: u32) {
        let doubles = self.function.features.has(feature::ZCD);
        match self.compresses().then(|| compress::compress(word, doubles)).flatten() {
            Some(half) => self.code.bytes.extend_from_slice(&half.to_le_bytes()),
            None => self.full_word(word),
        }
    }

    #[inline]
    fn full_word(&mut self, word: u32) {
        self.code.bytes.extend_from_slice(&word.to_le_bytes());
    }

    fn fixup(&mut self, kind: u32, symbol: SymbolId) {
        let addend = self.function.symbols[symbol].offset;
        self.code.fixup(FixupKind(kind), Referent::Symbol(symbol), addend);
    }

    /// Sets `base` to the high part of the address, for `word` to add the low part.
    fn with_symbol(&mut self, word: u32, stores: bool, base: Operand, symbol: SymbolId) {
        let high = match self.function.symbols[symbol].modifier {
            Modifier::NONE => elf::R_RISCV_PCREL_HI20,
            modifier::GOT => elf::R_RISCV_GOT_HI20,
            modifier::TLS_IE => elf::R_RISCV_TLS_GOT_HI20,
            modifier::TLS_GD => elf::R_RISCV_TLS_GD_HI20,
            _ => elf::R_RISCV_TPREL_HI20,
        };
        self.fixup(high, symbol);
        if high == elf::R_RISCV_TPREL_HI20 {
            self.full_word(LUI | register_number(base) << 7);
            self.encode(inst::ADD, &[base, base, reg::TP.into()]);
            let low = if stores { elf::R_RISCV_TPREL_LO12_S } else { elf::R_RISCV_TPREL_LO12_I };
            self.fixup(low, symbol);
        } else {
            self.full_word(AUIPC | register_number(base) << 7);
            // The low part names the `auipc`, whose own relocation says what it is a part of.
            let low = if stores { elf::R_RISCV_PCREL_LO12_S } else { elf::R_RISCV_PCREL_LO12_I };
            self.code.fixup(FixupKind(low), Referent::Earlier(4), 0);
        }
        self.full_word(word);
    }

    fn call(&mut self, link: Operand, through: Operand, callee: SymbolId) {
        self.fixup(elf::R_RISCV_CALL_PLT, callee);
        self.full_word(AUIPC | register_number(through) << 7);
        self.full_word(JALR | register_number(link) << 7 | register_number(through) << 15);
    }
}
