//! Random lanes, most of them at or beside a value where some way of computing goes wrong.

use super::float::{Format, NAN, Real, Size};
use super::oracle::wrapped;
use super::types::{Bits, Element, ones, power};
use crate::random::Random;
use num_bigint::BigInt;

pub fn any(random: &mut Random, element: Element) -> Bits {
    match element {
        Element::Float(format) => float(random, format),
        _ => integer(random, element.width()),
    }
}

pub fn uniform(random: &mut Random, width: usize) -> Bits {
    Bits::new((0..width.div_ceil(32)).map(|_| random.bits() as u32).collect()) & ones(width)
}

pub fn integer(random: &mut Random, width: usize) -> Bits {
    let nudge = random.pick(&[0, 0, -1, -1, 1, -2]);
    let length = random.below(width);
    let value: BigInt = match random.below(12) {
        0 | 1 => nudge.into(),
        2 | 3 => BigInt::from(power(width - 1)) + nudge,
        4 => BigInt::from(power(length)) + nudge,
        5 => BigInt::from(power(random.pick(&[7, 8, 15, 16, 31, 32, 63, 64]) % width)) + nudge,
        6 => random.below(20).into(),
        7 => uniform(random, length).into(),
        _ => uniform(random, width).into(),
    };
    wrapped(if random.one_in(3) { -value } else { value }, width)
}

/// An integer at or just beside the midpoint of two numbers of this precision.
pub fn near_tie(random: &mut Random, width: usize, precision: usize) -> Bits {
    let tie = (uniform(random, precision) << 1) | power(precision) | power(0);
    let tie = BigInt::from(tie) << random.below(width.saturating_sub(precision).max(1));
    wrapped(tie + random.pick(&[-1, 0, 1]), width)
}

/// NaNs are quiet, since the reference leaves most results for signalling ones open.
pub fn float(random: &mut Random, format: Format) -> Bits {
    let (precision, bias) = (format.precision as i64, format.bias());
    let full = uniform(random, format.precision) | power(format.precision - 1);
    let nudge = random.pick(&[-1, 0, 0, 1]);
    let beside_power = |exponent: i64| {
        Real::scaled(BigInt::from(power(format.precision)) + nudge, exponent - precision)
    };
    let real = match random.below(18) {
        0 | 1 => Real::scaled(0, 0),
        2 => NAN,
        3 => Real { negative: false, size: Size::Infinite },
        4 => Real::scaled(ones(format.precision), bias + 1 - precision),
        5 => Real::scaled(integer(random, format.precision), format.least_exponent()),
        6 => beside_power(random.pick(&[-1, 0, 0, precision - 1, precision, 1 - bias])),
        7 => beside_power(random.pick(&[7, 8, 15, 16, 31, 32, 63, 64, 127, 128])),
        8 | 9 => Real::scaled(random.below(24), -1),
        10 => Real::scaled(full, random.below(2 * bias as usize) as i64 - bias - precision),
        11 | 12 => Real::scaled(full, random.below(bias.min(70) as usize) as i64 - precision),
        13 => {
            let narrower = random.pick(&[8, 11, 24, 53]);
            let tie = near_tie(random, format.precision, narrower);
            Real::scaled(tie, random.below(40) as i64 - 24 - precision)
        }
        _ => Real::scaled(full, random.below(12) as i64 - 4 - precision),
    };
    format.encode(&Real { negative: random.one_in(2), ..real })
}

/// A value that is equal to `bits`, or differs from it in one bit.
pub fn close_to(random: &mut Random, element: Element, bits: &Bits) -> Bits {
    match element {
        _ if random.one_in(2) => bits.clone(),
        Element::Float(_) => bits ^ power(element.width() - 1),
        _ => bits ^ power(random.below(element.width())),
    }
}
