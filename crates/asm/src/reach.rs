//! The numbers that an operand can be, as the fields of its instruction word limit them.

use crate::fits_signed;

/// What the fields of a word hold of one operand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The bits of the operand.
    pub mask: u32,
    /// The lowest bit of each field.
    pub places: u32,
    /// Whether the values start at one, because the fields hold one less or the negation.
    pub is_from_one: bool,
}

impl Reach {
    pub fn with_field(self, low: u8, width: u8, skipped: u8) -> Self {
        Self {
            mask: self.mask | ((1 << width) - 1) << skipped,
            places: self.places | 1 << low,
            ..self
        }
    }

    pub fn unsigned(self, number: i64) -> Option<i64> {
        (number.wrapping_sub(self.is_from_one.into()) & !i64::from(self.mask) == 0)
            .then_some(number)
    }

    pub fn signed(self, number: i64) -> Option<i64> {
        let bits = (32 - self.mask.leading_zeros()).max(1);
        (fits_signed(number, bits) && number & ((1 << bits) - 1) & !i64::from(self.mask) == 0)
            .then_some(number)
    }
}
