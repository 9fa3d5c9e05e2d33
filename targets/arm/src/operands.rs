//! What the operands of an A32 instruction mean, to the selector, the encoder and the printer.

use lanewright_mir::Operand;

use crate::MACHINE;

/// The two machine operands of an `op2`.
pub(crate) type Flexible = [Operand; 2];

#[inline]
pub(crate) fn register_number(operand: Operand) -> u32 {
    MACHINE.registers.encoding_of(operand).into()
}

/// The twelve bits that make `value` by rotating a byte, with the least rotation that does.
#[inline]
pub(crate) fn rotated_byte(value: u32) -> Option<u32> {
    (0..16).find_map(|half| {
        let byte = value.rotate_left(2 * half);
        (byte <= 0xff).then_some(half << 8 | byte)
    })
}

/// `value` as an `op2`, if it can be one.
#[inline]
pub(crate) fn immediate(value: i64) -> Option<Flexible> {
    rotated_byte(value as u32).map(|_| [Operand::NONE, Operand::imm(value as i32)])
}

#[inline]
pub(crate) fn unshifted(register: impl Into<Operand>) -> Flexible {
    [register.into(), Operand::imm(0)]
}

/// How an instruction shifts its last register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    Arithmetic,
    Rotation,
}

impl Shift {
    /// The bits of the instruction. With a count of zero, all kinds but the first mean other things.
    pub const fn by(self, count: u32) -> Operand {
        Operand::imm(if count == 0 { 0 } else { (count as i32) << 7 | (self as i32) << 5 })
    }
}

/// An addressing mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Word,
    /// For halves and for bytes with a sign. An index cannot be shifted.
    Short,
    /// There is no index.
    Float,
}

impl Mode {
    /// The bits that an offset may have, apart from its sign.
    pub const fn reach(self) -> u32 {
        match self {
            Self::Word => 0xfff,
            Self::Short => 0xff,
            Self::Float => 0x3fc,
        }
    }

    pub const fn holds(self, offset: i64) -> bool {
        offset.unsigned_abs() & !(self.reach() as u64) == 0
    }
}
