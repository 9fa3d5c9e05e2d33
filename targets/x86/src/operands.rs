//! What the operands of an x86 instruction mean, to the encoder and the printer alike.

use lanewright_mir::{Function, Operand, OperandKind, PhysReg, SymbolId};

use crate::{MACHINE, reg};

/// Added to the scale of a memory reference that goes through `%fs`.
pub const SEGMENT_FS: i32 = 16;
/// Added to the scale of a memory reference that goes through `%gs`.
pub const SEGMENT_GS: i32 = 32;

/// The number of a register, whichever of its aliases the operand holds.
#[inline]
pub(crate) fn register_number(operand: Operand) -> u8 {
    MACHINE.registers.encoding_of(operand)
}

/// The width that the name of a vector register gives it, or zero for any other register.
#[inline]
pub(crate) fn vector_bits(register: PhysReg) -> u32 {
    match register.0.wrapping_sub(reg::XMM0.0) / 32 {
        run @ 0..3 => 128 << run,
        _ => 0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Immediate {
    Number(i64),
    Symbol(SymbolId),
}

impl Immediate {
    /// The operand, sign-extended from its low `size` bytes.
    #[inline]
    pub fn read(function: &Function, operand: Operand, size: u8) -> Self {
        if operand.kind == OperandKind::Symbol {
            return Self::Symbol(operand.symbol());
        }
        let unused = 64 - 8 * u32::from(size);
        Self::Number(function.imm_value(operand) << unused >> unused)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    None,
    Rip,
    Register(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment {
    None,
    Fs,
    Gs,
}

/// A memory reference, with registers by their numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    pub segment: Segment,
    pub base: Base,
    pub index: Option<u8>,
    pub scale: u8,
    pub displacement: Immediate,
}

impl Memory {
    /// Reads the first four of `operands`.
    #[inline(always)]
    pub fn read(function: &Function, operands: &[Operand]) -> Self {
        let &[base, index, scale, displacement, ..] = operands else {
            unreachable!("a memory reference is four operands")
        };
        debug_assert_ne!(displacement.kind, OperandKind::WideImm);
        debug_assert_ne!(index.as_phys(), Some(reg::RSP));
        let scale = scale.small_imm();
        Self {
            segment: match scale & (SEGMENT_FS | SEGMENT_GS) {
                0 => Segment::None,
                SEGMENT_FS => Segment::Fs,
                _ => Segment::Gs,
            },
            base: match base.kind {
                OperandKind::None => Base::None,
                _ if base.as_phys() == Some(reg::RIP) => Base::Rip,
                _ => Base::Register(register_number(base)),
            },
            index: (index.kind != OperandKind::None).then(|| register_number(index)),
            scale: scale as u8 & 15,
            displacement: Immediate::read(function, displacement, 4),
        }
    }
}
