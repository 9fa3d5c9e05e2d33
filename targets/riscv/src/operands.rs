//! What the operands of a RISC-V instruction mean, to the selector, the encoder and the printer.

use lanewright_mir::{AtomicOrdering, Operand};

use crate::MACHINE;

#[inline]
pub(crate) fn register_number(operand: Operand) -> u32 {
    MACHINE.registers.encoding_of(operand).into()
}

#[inline]
pub(crate) fn fits_immediate(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

/// The operand of a `lui` or an `auipc`, and the signed 12 bits that complete `value`.
#[inline]
pub(crate) fn split_immediate(value: i64) -> (i32, i32) {
    let low = value << 52 >> 52;
    ((value.wrapping_sub(low) >> 12) as i32 & 0xf_ffff, low as i32)
}

/// How a branch compares two registers: its funct3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(pub u32);

impl Condition {
    pub const EQUAL: Self = Self(0);
    pub const UNEQUAL: Self = Self(1);
    pub const LESS: Self = Self(4);
    pub const BELOW: Self = Self(6);

    pub fn of(operand: Operand) -> Self {
        Self(operand.small_imm() as u32 & 7)
    }

    pub const fn inverted(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Self {
        Operand::imm(condition.0 as i32)
    }
}

const RELEASE: i32 = 1;
const ACQUIRE: i32 = 2;

fn order_bits(ordering: AtomicOrdering) -> i32 {
    match ordering {
        AtomicOrdering::Acquire => ACQUIRE,
        AtomicOrdering::Release => RELEASE,
        AtomicOrdering::AcqRel | AtomicOrdering::SeqCst => ACQUIRE | RELEASE,
        _ => 0,
    }
}

/// The `order` of an AMO.
pub(crate) fn order(ordering: AtomicOrdering) -> Operand {
    Operand::imm(order_bits(ordering))
}

/// Those of an `lr` and of its `sc`, by the psABI's mapping of atomics.
pub(crate) fn loop_orders(ordering: AtomicOrdering) -> [Operand; 2] {
    let bits = order_bits(ordering);
    let first = if ordering == AtomicOrdering::SeqCst { bits } else { bits & ACQUIRE };
    [first, bits & RELEASE].map(Operand::imm)
}
