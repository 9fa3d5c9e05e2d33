//! Floating point for the oracle: exact arithmetic on big integers, rounded once to a format.
//!
//! It is written out because the compiler folds constants with `rustc_apfloat`.

use super::types::{Bits, is_set, ones, power, small};
use num_bigint::{BigInt, Sign};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    exponent_bits: usize,
    /// With the leading one.
    pub precision: usize,
}

#[derive(Clone)]
pub struct Real {
    pub negative: bool,
    pub size: Size,
}

#[derive(Clone)]
pub enum Size {
    /// A significand and the power of two that scales it.
    Finite(Bits, i64),
    Infinite,
    NaN,
}

use Size::{Finite, Infinite, NaN};

/// Quotients and roots get this many bits and a sticky one, which is enough for any format.
const INEXACT_BITS: i64 = 128;
pub const NAN: Real = Real { negative: false, size: NaN };

impl Format {
    pub const HALF: Self = Self { exponent_bits: 5, precision: 11 };
    pub const BFLOAT: Self = Self { exponent_bits: 8, precision: 8 };
    pub const SINGLE: Self = Self { exponent_bits: 8, precision: 24 };
    pub const DOUBLE: Self = Self { exponent_bits: 11, precision: 53 };
    pub const X87: Self = Self { exponent_bits: 15, precision: 64 };
    pub const QUAD: Self = Self { exponent_bits: 15, precision: 113 };

    pub fn name(self) -> &'static str {
        match self {
            Self::HALF => "half",
            Self::BFLOAT => "bfloat",
            Self::SINGLE => "float",
            Self::DOUBLE => "double",
            Self::X87 => "x86_fp80",
            _ => "fp128",
        }
    }

    pub fn literal(self, bits: &Bits) -> String {
        match self {
            Self::HALF => format!("0xH{bits:04X}"),
            Self::BFLOAT => format!("0xR{bits:04X}"),
            Self::SINGLE => {
                format!("0x{:016X}", f64::from(f32::from_bits(small(bits) as u32)).to_bits())
            }
            Self::DOUBLE => format!("0x{bits:016X}"),
            Self::X87 => format!("0xK{bits:020X}"),
            _ => format!("0xL{:016X}{:016X}", bits & ones(64), bits >> 64),
        }
    }

    /// Only x87 stores the leading one.
    fn stored_bits(self) -> usize {
        self.precision - usize::from(self != Self::X87)
    }

    pub fn width(self) -> usize {
        1 + self.exponent_bits + self.stored_bits()
    }

    pub fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent of the least subnormal number.
    pub fn least_exponent(self) -> i64 {
        2 - self.bias() - self.precision as i64
    }

    pub fn decode(self, bits: &Bits) -> Real {
        let field = small(&((bits >> self.stored_bits()) & ones(self.exponent_bits))) as i64;
        let fraction = bits & ones(self.precision - 1);
        let size = match field {
            0 => Finite(fraction, self.least_exponent()),
            _ if field <= 2 * self.bias() => {
                Finite(fraction | power(self.precision - 1), self.least_exponent() + field - 1)
            }
            _ if is_set(&fraction) => NaN,
            _ => Infinite,
        };
        Real { negative: bits.bit(self.width() as u64 - 1), size }
    }

    /// Rounds to the nearest number, and to an even one on a tie.
    pub fn encode(self, real: &Real) -> Bits {
        let (precision, special) = (self.precision as i64, 2 * self.bias() + 1);
        let infinity = (special, power(self.precision - 1));
        let (field, significand) = match &real.size {
            NaN => (special, Bits::from(3u8) << (precision - 2)),
            Infinite => infinity,
            Finite(significand, exponent) => {
                let unit = exponent + significand.bits() as i64 - precision;
                let unit = unit.max(self.least_exponent());
                let rounded = scale(significand, exponent - unit, nearest_even);
                let carry = (rounded.bits() as i64 - precision).max(0);
                let is_normal = rounded.bits() as i64 >= precision;
                let field = if is_normal { unit + carry - self.least_exponent() + 1 } else { 0 };
                if field >= special { infinity } else { (field, rounded >> carry) }
            }
        };
        let top = (u64::from(real.negative) << self.exponent_bits) | field as u64;
        (Bits::from(top) << self.stored_bits()) | (significand & ones(self.stored_bits()))
    }

    /// The bit that stands for this value's class in `llvm.is.fpclass`.
    pub fn class(self, bits: &Bits) -> u64 {
        let real = self.decode(bits);
        let rank = match &real.size {
            NaN => return bits.bit(self.precision as u64 - 2).into(),
            Infinite => 3,
            Finite(significand, _) if significand.bits() == self.precision as u64 => 2,
            Finite(significand, _) => is_set(significand).into(),
        };
        if real.negative { 5 - rank } else { 6 + rank }
    }
}

fn nearest_even(to_half: Ordering, is_odd: bool) -> bool {
    to_half.is_gt() || (to_half.is_eq() && is_odd)
}

/// Multiplies by a power of two. `rounds_up` is asked only when bits are lost.
fn scale(number: &Bits, exponent: i64, rounds_up: impl Fn(Ordering, bool) -> bool) -> Bits {
    let Ok(lost @ 1..) = u64::try_from(-exponent) else { return number << exponent };
    let kept = number >> lost;
    let Some(lowest) = number.trailing_zeros().filter(|&lowest| lowest < lost) else { return kept };
    let to_half = if number.bit(lost - 1) { (lost - 1).cmp(&lowest) } else { Ordering::Less };
    let is_odd = kept.bit(0);
    kept + u8::from(rounds_up(to_half, is_odd))
}

fn with_sticky_bit(significand: Bits, exponent: i64, is_inexact: bool) -> Size {
    Finite((significand << 1) + u8::from(is_inexact), exponent - 1)
}

impl Real {
    pub fn scaled(integer: impl Into<BigInt>, exponent: i64) -> Self {
        let (sign, significand) = integer.into().into_parts();
        Self { negative: sign == Sign::Minus, size: Finite(significand, exponent) }
    }

    pub fn is_nan(&self) -> bool {
        matches!(self.size, NaN)
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.size, Finite(significand, _) if !is_set(significand))
    }

    pub fn negated(&self) -> Self {
        Self { negative: !self.negative, size: self.size.clone() }
    }

    fn signed(&self, magnitude: Bits) -> BigInt {
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    /// The integer part, if there is one.
    pub fn truncated(&self) -> Option<BigInt> {
        let Finite(significand, exponent) = &self.size else { return None };
        Some(self.signed(scale(significand, *exponent, |_, _| false)))
    }

    pub fn plus(&self, other: &Self) -> Self {
        match (&self.size, &other.size) {
            (NaN, _) | (_, NaN) => NAN,
            (Infinite, Infinite) if self.negative != other.negative => NAN,
            (Infinite, _) => self.clone(),
            (_, Infinite) => other.clone(),
            (Finite(a, e), Finite(b, f)) => {
                let unit = *e.min(f);
                let sum = self.signed(a << (e - unit)) + other.signed(b << (f - unit));
                let mut sum = Self::scaled(sum, unit);
                sum.negative |= self.negative && other.negative;
                sum
            }
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        let size = match (&self.size, &other.size) {
            (NaN, _) | (_, NaN) => NaN,
            (Finite(a, e), Finite(b, f)) => Finite(a * b, e + f),
            _ if self.is_zero() || other.is_zero() => NaN,
            _ => Infinite,
        };
        Self { negative: self.negative != other.negative, size }
    }

    pub fn over(&self, other: &Self) -> Self {
        let size = match (&self.size, &other.size) {
            (NaN, _) | (_, NaN) | (Infinite, Infinite) => NaN,
            _ if self.is_zero() && other.is_zero() => NaN,
            (_, Infinite) => Finite(Bits::ZERO, 0),
            (Finite(a, e), Finite(b, f)) if is_set(b) => {
                let extra = INEXACT_BITS + b.bits() as i64;
                let a = a << extra;
                with_sticky_bit(&a / b, e - f - extra, is_set(&(&a % b)))
            }
            _ => Infinite,
        };
        Self { negative: self.negative != other.negative, size }
    }

    pub fn remainder(&self, other: &Self) -> Self {
        let size = match (&self.size, &other.size) {
            (Finite(..), Infinite) => self.size.clone(),
            (Finite(a, e), Finite(b, f)) if is_set(b) => {
                let unit = *e.min(f);
                Finite((a << (e - unit)) % (b << (f - unit)), unit)
            }
            _ => NaN,
        };
        Self { negative: self.negative, size }
    }

    pub fn root(&self) -> Self {
        match &self.size {
            _ if self.is_zero() => self.clone(),
            _ if self.negative => NAN,
            Finite(significand, exponent) => {
                let extra = 2 * INEXACT_BITS + (exponent & 1);
                let square = significand << extra;
                let root = square.sqrt();
                let is_inexact = &root * &root != square;
                let size = with_sticky_bit(root, (exponent - extra) / 2, is_inexact);
                Self { negative: false, size }
            }
            _ => self.clone(),
        }
    }

    /// Rounds to an integer as the intrinsic called `mode` does.
    pub fn integral(&self, mode: &str) -> Self {
        let Finite(significand, exponent @ ..0) = &self.size else { return self.clone() };
        let rounds_up = |to_half: Ordering, is_odd| match mode {
            "floor" => self.negative,
            "ceil" => !self.negative,
            "trunc" => false,
            "round" => to_half.is_ge(),
            _ => nearest_even(to_half, is_odd),
        };
        Self { negative: self.negative, size: Finite(scale(significand, *exponent, rounds_up), 0) }
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            return None;
        }
        let difference = self.plus(&other.negated());
        Some(match difference.negative {
            // Only equal infinities have no difference.
            _ if difference.is_zero() || difference.is_nan() => Ordering::Equal,
            true => Ordering::Less,
            false => Ordering::Greater,
        })
    }
}

#[test]
fn single_precision_agrees_with_the_host() {
    let mut random = crate::random::Random::new(1);
    let format = Format::SINGLE;
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| super::inputs::float(&mut random, format));
        let [x, y] = [&a, &b].map(|bits| f32::from_bits(small(bits) as u32));
        let [a, b] = [&a, &b].map(|bits| format.decode(bits));
        assert_eq!(a.compare(&b), x.partial_cmp(&y));
        for (ours, hosts) in [
            (a.plus(&b), x + y),
            (a.times(&b), x * y),
            (a.over(&b), x / y),
            (a.remainder(&b), x % y),
            (a.root(), x.sqrt()),
            (a.times(&b).plus(&a), x.mul_add(y, x)),
            (a.integral("floor"), x.floor()),
            (a.integral("round"), x.round()),
        ] {
            let is_same = format.encode(&ours) == hosts.to_bits().into();
            assert!(is_same || (ours.is_nan() && hosts.is_nan()), "{x} {y} {hosts}");
        }
    }
}
