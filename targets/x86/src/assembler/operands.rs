//! Parses operands in AT&T syntax, and completes what the encoder makes of them.

use std::sync::LazyLock;

use lanewright_asm::{Assembler, Cursor, Hole, Result, Rows, Value, fits_signed};
use lanewright_mir::{Modifier, Opcode, Operand, PhysReg, RegClass};
use rustc_hash::FxHashMap;

use super::{LOCK, Reader, TABLE, prefix, relocations};
use crate::operands::{register_number, vector_bits};
use crate::print::OperandType;
use crate::{MACHINE, class, encode, inst, modifier, reg};

/// Each condition's number is its position, less any multiple of sixteen.
#[rustfmt::skip]
pub(crate) const CONDITIONS: [&str; 48] = [
    "o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g",
    "o", "no", "c", "nc", "z", "nz", "na", "nbe", "s", "ns", "pe", "po", "nge", "nl", "ng", "nle",
    "o", "no", "nae", "nb", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g",
];

const ADDRESS_SIZE: u8 = 0x67;
const OPERAND_SIZE: u8 = 0x66;
const BARE_REX: u8 = 0x40;

/// Which encodings a row's mnemonic stands for.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Either,
    Vex,
    Evex,
    /// VEX, if `{vex}` asks for it.
    MarkedVex,
}

/// What the operands of the current row have shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    segment: Option<u8>,
    has_memory: bool,
    has_short_address: bool,
    /// The bytes of the general registers, one bit for each size.
    sizes: u8,
    /// `ah` and its like, which no REX prefix can go with, and `spl` and its like, which need one.
    has_high_byte: bool,
    has_new_byte: bool,
    /// Whether the row has an EVEX encoding, and whether a register needs that.
    allows_evex: bool,
    needs_evex: bool,
}

pub(crate) fn named(name: &str) -> Option<PhysReg> {
    static NAMES: LazyLock<FxHashMap<&str, PhysReg>> = LazyLock::new(|| {
        (1..=reg::RIP.0).map(PhysReg).map(|each| (MACHINE.registers.name_of(each), each)).collect()
    });
    NAMES.get(name).or_else(|| NAMES.get(&*name.to_ascii_lowercase())).copied()
}

/// The bytes of a general register.
pub(super) fn general_size(register: PhysReg) -> Option<u8> {
    (register.0 < reg::XMM0.0).then(|| match MACHINE.registers.name_of(register).as_bytes() {
        [.., b'l' | b'h' | b'b'] => 1,
        [b'e', ..] | [.., b'd'] => 4,
        [b'r', .., last] if *last != b'w' => 8,
        _ => 2,
    })
}

fn register(cursor: &mut Cursor) -> Option<PhysReg> {
    cursor.attempt(|cursor| cursor.need("%").and_then(|()| named(cursor.word())))
}

impl Seen {
    /// Notes a register, if `class` has it.
    fn accept(&mut self, register: PhysReg, class: RegClass) -> Option<Operand> {
        let (number, info) = (register_number(register.into()), MACHINE.registers.class(class));
        let size = info.spill_size.fixed as u8;
        let fits = match class {
            class::GR8 | class::GR16 | class::GR32 | class::GR64 => {
                let is_high = (reg::AH.0..=reg::BH.0).contains(&register.0);
                self.sizes |= size;
                self.has_high_byte |= is_high;
                self.has_new_byte |= size == 1 && number >= 4 && !is_high;
                general_size(register) == Some(size)
            }
            class::VK => (reg::K0.0..=reg::K7.0).contains(&register.0),
            _ => {
                self.allows_evex |= info.registers.len == 32;
                self.needs_evex |= number >= 16;
                vector_bits(register) == 8 * u32::from(size.max(16))
                    && u32::from(number) < info.registers.len
            }
        };
        fits.then_some(register.into())
    }

    fn memory(
        &mut self,
        a: &mut Assembler,
        cursor: &mut Cursor,
        indices: RegClass,
    ) -> Option<[Operand; 4]> {
        self.has_memory = true;
        self.segment = cursor.attempt(|cursor| {
            cursor.need("%")?;
            prefix(cursor).filter(|_| cursor.eat(":"))
        });
        let mut ahead = *cursor;
        let displacement = match ahead.peek()? {
            b'$' => return None,
            b'(' if ahead.eat("(") && matches!(ahead.peek()?, b'%' | b',') => Value::default(),
            _ => a.expression(cursor).ok()?,
        };
        let (mut base, mut index, mut scale) = (None, None, 1);
        if cursor.eat("(") {
            base = register(cursor);
            if cursor.eat(",") {
                index = register(cursor);
                if cursor.eat(",") && cursor.peek()? != b')' {
                    scale =
                        a.constant(cursor).ok().filter(|scale| matches!(scale, 1 | 2 | 4 | 8))?;
                }
            }
            cursor.need(")")?;
        }
        let is_relative = base == Some(reg::RIP) && index.is_none();
        let generals = [base.filter(|_| !is_relative), index.filter(|_| indices == class::GR64)];
        let mut sizes = generals.into_iter().flatten().map(general_size);
        let size = sizes.next().unwrap_or(Some(8)).filter(|&size| size >= 4)?;
        self.has_short_address = size == 4;
        if sizes.any(|other| other != Some(size)) || matches!(index, Some(reg::RSP | reg::ESP)) {
            return None;
        } else if indices != class::GR64 {
            self.accept(index?, indices)?;
        }
        let displacement = match displacement.as_number() {
            Some(number) => {
                let fits = fits_signed(number, 32) || self.has_short_address && number >> 32 == 0;
                fits.then(|| Operand::imm(number as i32))?
            }
            None if is_relative && a.modifier(displacement) == "gotpcrel" => {
                a.symbolic(displacement, modifier::GOTPCREL)
            }
            None => a.symbolic(displacement, Modifier::NONE),
        };
        let [base, index] = [base, index].map(|each| each.map_or(Operand::NONE, Operand::phys));
        Some([base, index, Operand::imm(scale as i32), displacement])
    }
}

fn immediate(a: &mut Assembler, cursor: &mut Cursor, bits: u32, opcode: Opcode) -> Option<Operand> {
    cursor.need("$")?;
    let value = a.expression(cursor).ok()?;
    let number = match value.as_number() {
        None if bits > 8 => return Some(a.symbolic(value, Modifier::NONE)),
        _ => a.settle(value, cursor)?,
    };
    let is_extended = bits == 32 && encode::extends_sign(opcode);
    (fits_signed(number, bits) || !is_extended && number >> bits == 0)
        .then(|| a.function.imm(number))
}

impl Reader {
    /// Encodes with EVEX, and then sets the bits for what is in braces.
    fn encode_decorated(
        &self,
        a: &mut Assembler,
        opcode: Opcode,
        operands: &[Operand],
    ) -> Option<()> {
        let extras = &self.extras;
        let is_misplaced = extras.broadcast > 0 && !self.seen.has_memory
            || extras.rounding.is_some() && self.seen.has_memory
            || extras.zeroing && extras.mask == 0;
        (!is_misplaced).then(|| a.code.reset(0))?;
        encode::with_evex(
            &a.function,
            opcode,
            operands,
            (self.seen.allows_evex, extras.broadcast),
            &mut a.code,
        )?;
        let last = &mut a.code.bytes[3];
        (extras.mask == 0 || *last & 7 == 0).then_some(())?;
        *last |= extras.mask | u8::from(extras.zeroing) << 7 | u8::from(extras.broadcast > 0) << 4;
        if let Some(mode) = extras.rounding {
            // The mode takes the place of the length, so that cannot be 256 bits.
            *last = (*last & 0x20 == 0).then_some(*last & !0x60 | 0x10 | mode << 5)?;
        }
        Some(())
    }

    /// Puts the prefixes that no row has in their usual order.
    fn add_prefixes(&self, a: &mut Assembler) -> Option<()> {
        let first = a
            .code
            .bytes
            .iter()
            .take_while(|byte| matches!(**byte, OPERAND_SIZE | 0xf2 | 0xf3))
            .count();
        if self.seen.has_high_byte {
            (a.code.bytes[first] == BARE_REX && !self.seen.has_new_byte).then_some(())?;
            a.code.splice(first..first + 1, &[]);
        }
        let locks = self.extras.prefixes.contains(&LOCK);
        if locks {
            let at = usize::from(a.code.bytes.first() == Some(&OPERAND_SIZE));
            a.code.splice(at..at, &[LOCK]);
        }
        let written = self.extras.prefixes.iter().copied().filter(|&byte| byte != LOCK);
        let short = self.seen.has_short_address.then_some(ADDRESS_SIZE);
        let prefixes = self.seen.segment.into_iter().chain(written).chain(short);
        a.code.splice(0..0, &prefixes.collect::<Vec<_>>());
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
        out[0] = match OperandType::ALL[hole.ty] {
            Register => self.seen.accept(register(cursor)?, hole.class(&MACHINE, 0))?,
            Mem | Vsib128 | Vsib256 | Vsib128x | Vsib256x | Vsib512 => {
                let parts = self.seen.memory(a, cursor, hole.class(&MACHINE, 1))?;
                out[..4].copy_from_slice(&parts);
                parts[0]
            }
            I8 | U8 => immediate(a, cursor, 8, hole.opcode)?,
            I16 | U16 => immediate(a, cursor, 16, hole.opcode)?,
            I32 => immediate(a, cursor, 32, hole.opcode)?,
            I64 => immediate(a, cursor, 64, hole.opcode)?,
            Cc => Operand::imm(hole.infix(cursor, &CONDITIONS)? as i32 % 16),
            Block if self.extras.long_branch && hole.opcode == inst::JMP => return None,
            Block => {
                let target = a.expression(cursor).ok()?;
                a.branch_operand(target)
            }
            Symbol => {
                let value = a.expression(cursor).ok()?;
                a.symbolic(value, Modifier::NONE)
            }
            BareSymbol | Rounding => return None,
        };
        Some(())
    }

    fn emit(
        &mut self,
        a: &mut Assembler,
        (opcode, spelling): (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()> {
        let (extras, seen) = (&self.extras, self.seen);
        let is_decorated = extras.evex
            || extras.mask > 0
            || extras.zeroing
            || extras.broadcast > 0
            || extras.rounding.is_some();
        let evex = is_decorated || spelling == Spelling::Evex as u8;
        let is_refused =
            self.guesses_size && seen.sizes == 0 && (seen.has_memory || operands.is_empty())
                || self
                    .dropped_size
                    .is_some_and(|size| seen.sizes & size == 0 && (size < 8 || seen.sizes != 0))
                || spelling == Spelling::Vex as u8 && (evex || seen.needs_evex)
                || spelling == Spelling::MarkedVex as u8 && !extras.vex
                || extras.vex && (evex || seen.needs_evex || encode::is_only_evex(opcode));
        if is_refused {
            return None;
        } else if evex {
            self.encode_decorated(a, opcode, operands)?;
        } else {
            a.encode(opcode, operands);
        }
        if opcode == inst::AS_XCHG16RR && operands == [reg::AX.into(); 2] {
            a.code.bytes = vec![OPERAND_SIZE, 0x90];
        }
        self.add_prefixes(a)?;
        a.append(|a, kind, value| relocations::in_instruction(kind, a.modifier(value)))
    }

    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result {
        TABLE.assemble(self, a, line)
    }
}
