//! What the operands of an AArch64 instruction mean, to the selector, the encoder and the printer.
//!
//! The logical immediates follow the Arm ARM's `DecodeBitMasks`.

use lanewright_arm_family::lane_scale;
use lanewright_mir::{Operand, Type};

use crate::MACHINE;

#[inline]
pub(crate) fn register_number(operand: Operand) -> u32 {
    MACHINE.registers.encoding_of(operand).into()
}

/// Whether `add` or `sub` can hold `value`: twelve bits, perhaps shifted by twelve.
#[inline]
pub(crate) fn is_addend(value: i64) -> bool {
    let magnitude = value.unsigned_abs();
    magnitude < 1 << 12 || magnitude & !0xff_f000 == 0
}

/// Whether the scaled form of an access to 2^`scale` bytes can hold `offset`.
#[inline]
pub(crate) fn is_scaled_offset(offset: i64, scale: u32) -> bool {
    offset & !(0xfff << scale) == 0
}

#[inline]
pub(crate) fn is_offset(offset: i64, scale: u32) -> bool {
    is_scaled_offset(offset, scale) || (-256..256).contains(&offset)
}

/// The fields N, immr and imms for a `value` of `bits` bits that repeats a rotated run of ones.
pub(crate) fn bitmask(value: u64, bits: u32) -> Option<Operand> {
    let value = if bits <= 32 { (value & 0xffff_ffff) * 0x1_0000_0001 } else { value };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Bring the start of a run to bit 0. The next run then tells the period.
    let rotation = (value & !value.rotate_left(1)).trailing_zeros();
    let runs = value.rotate_right(rotation);
    let ones = runs.trailing_ones();
    let period = (ones + (runs >> ones).trailing_zeros()).min(64);
    (period.is_power_of_two() && runs.rotate_right(period) == runs).then(|| {
        let (immr, imms) = (rotation.wrapping_neg() % period, !(2 * period - 1) & 63 | (ones - 1));
        Operand::imm((u32::from(period == 64) << 12 | immr << 6 | imms) as i32)
    })
}

/// The 64 bits that such an operand stands for.
pub(crate) fn bitmask_value(operand: Operand) -> u64 {
    let fields = operand.small_imm() as u32;
    let period = 1 << (fields >> 6 & 64 | !fields & 63 | 1).ilog2();
    let run = u64::MAX >> (63 - fields % period);
    let runs = (0..64).step_by(period as usize).fold(0, |all, start| all | run << start);
    runs.rotate_right(fields >> 6 & 63)
}

/// How an instruction shifts its last register.
#[derive(Clone, Copy)]
pub(crate) enum Shift {
    Left,
    Right,
    Arithmetic,
    Rotation,
}

impl Shift {
    pub const NONE: Operand = Self::Left.by(0);

    pub const fn by(self, count: u32) -> Operand {
        Operand::imm((self as i32) << 6 | count as i32)
    }
}

/// How an instruction extends its last register: the field `option`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extend(pub u32);

impl Extend {
    pub const NONE: Self = Self(3);

    pub fn of(ty: Type, signed: bool) -> Self {
        Self(u32::from(signed) << 2 | lane_scale(ty))
    }

    /// As an operand of type `extend`, or the middle part of an address with an index.
    pub const fn shifted(self, count: u32) -> Operand {
        Operand::imm((self.0 << 3 | count) as i32)
    }

    pub fn with_count(operand: Operand) -> (Self, u32) {
        (Self(operand.small_imm() as u32 >> 3 & 7), operand.small_imm() as u32 & 7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_repeated_runs_are_bitmasks() {
        let mut all = std::collections::HashSet::new();
        for period in [2, 4, 8, 16, 32, 64] {
            for (ones, rotation) in (1..period).flat_map(|n| (0..period).map(move |r| (n, r))) {
                let bit = |at: u64| u64::from((at + rotation) % period < ones) << at;
                all.insert((0..64).map(bit).sum::<u64>());
            }
        }
        assert_eq!(all.len(), 5334);
        for value in all.iter().flat_map(|&mask| [mask, mask ^ 1 << 17, mask.wrapping_add(3)]) {
            assert_eq!(bitmask(value, 64).map(bitmask_value), all.get(&value).copied());
        }
    }
}
