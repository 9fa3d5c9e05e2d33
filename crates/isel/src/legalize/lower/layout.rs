//! Where the fields of each floating-point format are.

use lanewright_mir::{Type, VirtReg};

use crate::Builder;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The bits below the exponent.
    pub significand_bits: u32,
    pub exponent_bits: u32,
    /// Whether the leading one is stored, as the top bit of the significand.
    pub explicit_one: bool,
}

impl Layout {
    pub fn of(ty: Type) -> Self {
        let exponent_bits = match ty.element() {
            Type::HALF => 5,
            Type::BFLOAT | Type::F32 => 8,
            Type::F64 => 11,
            _ => 15,
        };
        let significand_bits = ty.lane_bits() - 1 - exponent_bits;
        Self { significand_bits, exponent_bits, explicit_one: ty.element() == Type::F80 }
    }

    /// The significant bits of a normal number, with its leading one.
    pub fn precision(self) -> u32 {
        self.significand_bits + u32::from(!self.explicit_one)
    }

    /// The greatest exponent, which is also what is added to each before it is stored.
    pub fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The bits of the power of two, or of the infinity, that has this exponent field.
    pub fn with_field(self, field: u32) -> u128 {
        let one = u128::from(self.explicit_one) << (self.significand_bits - 1);
        u128::from(field) << self.significand_bits | one
    }

    pub fn infinity(self) -> u128 {
        self.with_field(2 * self.bias() + 1)
    }

    pub fn quiet_bit(self) -> u128 {
        1 << (self.precision() - 2)
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.significand_bits + self.exponent_bits)
    }
}

/// Plus or minus two to the `exponent`, or the infinity if that is out of range.
pub(super) fn power_of_two(b: &mut Builder, ty: Type, exponent: u32, negative: bool) -> VirtReg {
    let layout = Layout::of(ty);
    let bits = layout.with_field(layout.bias() + exponent.min(layout.bias() + 1));
    b.unsigned(ty, if negative { bits | layout.sign_bit() } else { bits })
}
