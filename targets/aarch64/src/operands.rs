//! What the operands of an AArch64 instruction mean, to the selector, the encoder and the printer.
//!
//! The immediates follow the Arm ARM's `DecodeBitMasks` and `VFPExpandImm`.

use lanewright_mir::{Opcode, Operand, Type};

use crate::MACHINE;

#[inline]
pub(crate) fn register_number(operand: Operand) -> u32 {
    let register = operand.as_phys().expect("registers are allocated before they are emitted");
    MACHINE.registers.register(register).encoding.into()
}

/// The row that comes `steps` after `first` in its family.
#[inline]
pub(crate) const fn sibling(first: Opcode, steps: u32) -> Opcode {
    Opcode(first.0 + steps as u16)
}

/// The row for a register that holds `ty`, given the one for `w` registers.
#[inline]
pub(crate) const fn sized(narrow: Opcode, ty: Type) -> Opcode {
    sibling(narrow, (ty.lane_bits() > 32) as u32)
}

/// The logarithm of the bytes of a scalar, or of a lane.
#[inline]
pub(crate) const fn lane_scale(ty: Type) -> u32 {
    ty.lane_bits().ilog2() - 3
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

/// The eight bits from which `fmov` makes the float of type `ty` that has these `bits`.
pub(crate) fn float_immediate(bits: u64, ty: Type) -> Option<Operand> {
    let (width, fraction) = match ty {
        Type::HALF => (16, 10),
        Type::F32 => (32, 23),
        Type::F64 => (64, 52),
        _ => return None,
    };
    // All but the two lowest bits of the exponent are 011…1 or 100…0.
    let upper_bits = width - 3 - fraction;
    let (upper, middle) = (bits >> (fraction + 2) & ((1 << upper_bits) - 1), 1 << (upper_bits - 1));
    let fits = bits.trailing_zeros() >= fraction - 4 && (upper == middle || upper == middle - 1);
    fits.then(|| {
        Operand::imm(((bits >> (width - 1) & 1) << 7 | bits >> (fraction - 4) & 127) as i32)
    })
}

pub(crate) fn float_immediate_value(operand: Operand) -> f64 {
    let bits = operand.small_imm();
    let magnitude = f64::from((16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4)) / 128.0;
    if bits & 128 == 0 { magnitude } else { -magnitude }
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

/// A test of the flags, numbered as the hardware does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(u8);

impl Condition {
    pub const EQUAL: Self = Self(0);
    pub const CARRY: Self = Self(2);
    pub const MINUS: Self = Self(4);
    pub const OVERFLOW: Self = Self(6);
    pub const HIGHER: Self = Self(8);
    pub const AT_LEAST: Self = Self(10);
    pub const GREATER: Self = Self(12);

    pub const fn inverted(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub const fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ inverts as u8)
    }

    /// Values of N, Z, C and V under which the condition holds.
    pub const fn satisfying_flags(self) -> Operand {
        Operand::imm([4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4][self.0 as usize])
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Self {
        Operand::imm(condition.0.into())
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

    #[test]
    fn float_immediates_survive_a_round_trip() {
        for operand in (0..256).map(Operand::imm) {
            let value = float_immediate_value(operand);
            assert_eq!(float_immediate(value.to_bits(), Type::F64), Some(operand));
            assert_eq!(float_immediate((value as f32).to_bits().into(), Type::F32), Some(operand));
        }
        for value in [0.0, 0.1, 0.0625, 32.0, f64::INFINITY] {
            assert_eq!(float_immediate(value.to_bits(), Type::F64), None);
        }
    }
}
