//! Encodes instructions from their rows, choosing the short forms that an assembler would.
//!
//! An instruction is: legacy prefixes, REX, escapes, opcode, ModR/M, SIB, displacement, immediate
//! (Intel's manual, volume 2, chapter 2).

mod vex;

use lanewright_emit::{Code, Referent};
use lanewright_mc::{FixupKind, Label, elf};
use lanewright_mir::{Function, Opcode, Operand, SymbolId};

pub(crate) use self::vex::{is_only_evex, with_evex};
use crate::elf::{CONDITIONAL_BRANCH, Field, JUMP, fixup_kind};
use crate::operands::{Base, Immediate, Memory, Segment, register_number};

/// Where the operand `Encoding::rm` goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    Register,
    Memory,
    InOpcode,
    Branch,
    Relative,
    GeneralDynamic,
    LocalDynamic,
}

#[derive(Clone, Copy, Debug)]
enum Map {
    Primary,
    Escape,
    Escape38,
    Escape3A,
}

const WORD: u8 = 1;
const QUAD: u8 = 1 << 1;
/// A 32-bit immediate is sign-extended.
const SIGNED: u8 = 1 << 2;
const LOCK: u8 = 1 << 3;
const RELAX: u8 = 1 << 4;
const EXCHANGE: u8 = 1 << 5;
/// The field holds a byte register, and four of those exist only with a REX prefix.
const BYTE_REG: u8 = 1 << 6;
const BYTE_RM: u8 = 1 << 7;

const ABSENT: u8 = u8::MAX;

const REX: u8 = 0x40;
const REX_W: u8 = REX | 8;
const REX_R: u8 = REX | 4;
const REX_X: u8 = REX | 2;
const REX_B: u8 = REX | 1;

/// A row's encoding; `build/encoding.rs` explains the fields. An absent byte is zero.
#[derive(Clone, Copy, Debug)]
struct Encoding {
    form: Form,
    flags: u8,
    prefix: u8,
    map: Map,
    opcode: u8,
    suffix: u8,
    digit: u8,
    byte_opcode: u8,
    one_opcode: u8,
    accumulator_opcode: u8,
    immediate_size: u8,
    /// These four are positions of operands, or `ABSENT`.
    reg: u8,
    rm: u8,
    immediate: u8,
    condition: u8,
}

impl Encoding {
    const EMPTY: Self = Self {
        form: Form::Plain,
        flags: 0,
        prefix: 0,
        map: Map::Primary,
        opcode: 0,
        suffix: 0,
        digit: 0,
        byte_opcode: 0,
        one_opcode: 0,
        accumulator_opcode: 0,
        immediate_size: 0,
        reg: ABSENT,
        rm: ABSENT,
        immediate: ABSENT,
        condition: ABSENT,
    };

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

include!(concat!(env!("OUT_DIR"), "/encodings.rs"));

pub(crate) fn encode(function: &Function, opcode: Opcode, operands: &[Operand], code: &mut Code) {
    let index = usize::from(opcode.0 - Opcode::FIRST_TARGET);
    let Some(row) = ENCODINGS.get(index) else {
        return vex::encode(function, index - ENCODINGS.len(), operands, code);
    };
    let at = |position: u8| operands[usize::from(position)];
    let condition = (row.condition != ABSENT).then(|| at(row.condition).small_imm() as u8 & 15);
    let mut encoder = Encoder {
        function,
        row,
        code,
        opcode: row.opcode + condition.unwrap_or(0),
        rex: if row.has(QUAD) { REX_W } else { 0 },
        reg: row.digit,
        immediate: Immediate::Number(0),
        immediate_size: row.immediate_size,
    };
    if row.reg != ABSENT {
        encoder.reg = register_number(at(row.reg));
        encoder.extend(encoder.reg, REX_R, BYTE_REG);
    }
    if row.immediate != ABSENT {
        encoder.choose_immediate(at(row.immediate));
    }
    match row.form {
        Form::Memory => encoder.memory(Memory::read(function, &operands[row.rm.into()..])),
        Form::Register => encoder.register(register_number(at(row.rm))),
        Form::InOpcode => encoder.in_opcode(register_number(at(row.rm))),
        Form::Plain => {
            encoder.head();
            if row.suffix != 0 {
                encoder.code.bytes.push(row.suffix);
            }
        }
        Form::Branch => {
            let kind = if condition.is_some() { CONDITIONAL_BRANCH } else { JUMP };
            encoder.code.branch(kind, condition.unwrap_or(0).into(), Label(at(row.rm).block().0));
        }
        Form::Relative => {
            encoder.head();
            encoder.symbol(at(row.rm).symbol(), Field::Branch, 4, -4);
        }
        Form::GeneralDynamic | Form::LocalDynamic => encoder.tls_call(at(row.rm).symbol()),
    }
    if encoder.immediate_size != 0 {
        encoder.trailing_immediate();
    }
}

fn vex_index(opcode: Opcode) -> Option<usize> {
    usize::from(opcode.0 - Opcode::FIRST_TARGET).checked_sub(ENCODINGS.len())
}

/// Whether the row's immediate of 32 bits is extended to 64.
pub(crate) fn extends_sign(opcode: Opcode) -> bool {
    ENCODINGS.get(usize::from(opcode.0 - Opcode::FIRST_TARGET)).is_some_and(|row| row.has(SIGNED))
}

struct Encoder<'a> {
    function: &'a Function,
    row: &'a Encoding,
    code: &'a mut Code,
    opcode: u8,
    rex: u8,
    /// The middle field of ModR/M.
    reg: u8,
    immediate: Immediate,
    immediate_size: u8,
}

impl Encoder<'_> {
    /// Asks for the REX prefix that a register needs.
    #[inline(always)]
    fn extend(&mut self, register: u8, bit: u8, byte_flag: u8) {
        self.rex |= if register >= 8 { bit } else { 0 };
        self.rex |= if register >= 4 && self.row.has(byte_flag) { REX } else { 0 };
    }

    #[inline(always)]
    fn choose_immediate(&mut self, operand: Operand) {
        self.immediate = Immediate::read(self.function, operand, self.immediate_size);
        match self.immediate {
            Immediate::Number(1) if self.row.one_opcode != 0 => {
                (self.opcode, self.immediate_size) = (self.row.one_opcode, 0);
            }
            Immediate::Number(-128..=127) if self.row.byte_opcode != 0 => {
                (self.opcode, self.immediate_size) = (self.row.byte_opcode, 1);
            }
            _ => {}
        }
    }

    /// Everything up to the opcode, apart from a segment.
    #[inline(always)]
    fn head(&mut self) {
        let (row, bytes) = (self.row, &mut self.code.bytes);
        if row.has(WORD) {
            bytes.push(0x66);
        }
        if row.has(LOCK) {
            bytes.push(0xf0);
        }
        if row.prefix != 0 {
            bytes.push(row.prefix);
        }
        if self.rex != 0 {
            bytes.push(self.rex);
        }
        match row.map {
            Map::Primary => bytes.push(self.opcode),
            Map::Escape => bytes.extend([0x0f, self.opcode]),
            Map::Escape38 => bytes.extend([0x0f, 0x38, self.opcode]),
            Map::Escape3A => bytes.extend([0x0f, 0x3a, self.opcode]),
        }
    }

    #[inline(always)]
    fn in_opcode(&mut self, register: u8) {
        self.extend(register, REX_B, BYTE_RM);
        self.opcode += register & 7;
        self.head();
    }

    #[inline(always)]
    fn register(&mut self, rm: u8) {
        let row = self.row;
        if rm == 0 && row.accumulator_opcode != 0 && self.opcode == row.opcode {
            self.opcode = row.accumulator_opcode;
            return self.head();
        }
        // The short form of `xchg %eax, %eax` is a `nop`, which would not clear the upper half.
        if row.has(EXCHANGE) && (rm == 0) != (self.reg == 0) {
            (self.opcode, self.rex) = (0x90, if row.has(QUAD) { REX_W } else { 0 });
            return self.in_opcode(rm | self.reg);
        }
        self.extend(rm, REX_B, BYTE_RM);
        self.head();
        self.code.bytes.push(fields(3, self.reg, rm));
    }

    #[inline(always)]
    fn memory(&mut self, memory: Memory) {
        self.address(memory, 0, |encoder, base, index| {
            encoder.extend(base, REX_B, 0);
            encoder.extend(index, REX_X, 0);
            encoder.head();
        });
    }

    /// Everything but an immediate. `head` gets the base and the index and writes up to the opcode.
    /// A one-byte displacement counts units of `1 << shift`.
    #[inline(always)]
    fn address(&mut self, memory: Memory, shift: u8, head: impl FnOnce(&mut Self, u8, u8)) {
        /// In ModR/M: a SIB byte follows. As an index: there is none.
        const ESCAPE: u8 = 4;
        /// As a base without a displacement: there is only a displacement.
        const NO_BASE: u8 = 5;

        match memory.segment {
            Segment::None => {}
            Segment::Fs => self.code.bytes.push(0x64),
            Segment::Gs => self.code.bytes.push(0x65),
        }
        let is_short = |number: i64| i64::from((number >> shift) as i8) << shift == number;
        let (mode, base, size) = match (memory.base, memory.displacement) {
            (Base::None | Base::Rip, _) => (0, NO_BASE, 4),
            (Base::Register(base), Immediate::Number(0)) if base & 7 != NO_BASE => (0, base, 0),
            (Base::Register(base), Immediate::Number(number)) if is_short(number) => (1, base, 1),
            (Base::Register(base), _) => (2, base, 4),
        };
        let index = memory.index.unwrap_or(ESCAPE);
        head(self, base, index);
        if memory.index.is_some() || base & 7 == ESCAPE || memory.base == Base::None {
            let scale = memory.index.map_or(0, |_| memory.scale.trailing_zeros() as u8);
            self.code.bytes.extend([fields(mode, self.reg, ESCAPE), fields(scale, index, base)]);
        } else {
            self.code.bytes.push(fields(mode, self.reg, base));
        }
        match memory.displacement {
            Immediate::Number(number) if shift != 0 && size == 1 => self.number(number >> shift, 1),
            Immediate::Number(number) => self.number(number, size),
            Immediate::Symbol(symbol) if memory.base == Base::Rip => {
                let relaxable = self.row.has(RELAX) && self.function.symbols[symbol].offset == 0;
                let field = Field::Relative { relaxable, rex: self.rex != 0 };
                // The processor counts from the end of the instruction.
                self.symbol(symbol, field, 4, -4 - i64::from(self.immediate_size));
            }
            Immediate::Symbol(symbol) => self.symbol(symbol, Field::Signed, 4, 0),
        }
    }

    #[inline(always)]
    fn trailing_immediate(&mut self) {
        let size = self.immediate_size;
        match self.immediate {
            Immediate::Number(number) => self.number(number, size),
            Immediate::Symbol(symbol) => {
                let signed = size == 4 && self.row.has(SIGNED);
                let field = if signed { Field::Signed } else { Field::Absolute(size) };
                self.symbol(symbol, field, size, 0);
            }
        }
    }

    /// Copying a whole word and taking some back is faster than a copy of variable length.
    #[inline(always)]
    fn number(&mut self, number: i64, size: u8) {
        let end = self.code.bytes.len() + usize::from(size);
        self.code.bytes.extend_from_slice(&number.to_le_bytes());
        self.code.bytes.truncate(end);
    }

    #[inline(always)]
    fn symbol(&mut self, id: SymbolId, field: Field, size: u8, bias: i64) {
        let symbol = &self.function.symbols[id];
        let addend = symbol.offset.wrapping_add(bias);
        self.code.fixup(fixup_kind(symbol.modifier, field), Referent::Symbol(id), addend);
        self.number(0, size);
    }

    /// The sequences of "ELF Handling For Thread-Local Storage", sections 4.1.6 and 4.2.6.
    #[inline(always)]
    fn tls_call(&mut self, symbol: SymbolId) {
        let (lea, kind, call): (&[u8], _, &[u8]) = match self.row.form {
            Form::GeneralDynamic => {
                (&[0x66, 0x48, 0x8d, 0x3d], elf::R_X86_64_TLSGD, &[0x66, 0x66, 0x48, 0xe8])
            }
            _ => (&[0x48, 0x8d, 0x3d], elf::R_X86_64_TLSLD, &[0xe8]),
        };
        let routine = Referent::Runtime("__tls_get_addr");
        for (bytes, kind, referent) in
            [(lea, kind, Referent::Symbol(symbol)), (call, elf::R_X86_64_PLT32, routine)]
        {
            self.code.bytes.extend_from_slice(bytes);
            self.code.fixup(FixupKind(kind), referent, -4);
            self.number(0, 4);
        }
    }
}

/// A ModR/M or SIB byte.
#[inline(always)]
fn fields(top: u8, middle: u8, low: u8) -> u8 {
    top << 6 | (middle & 7) << 3 | low & 7
}
