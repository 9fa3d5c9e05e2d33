//! What each operation gives in one lane, written from the language reference.

use super::float::{Format, NAN, Real};
use super::types::{Bits, Element, is_set, ones, power, small};
use num_bigint::{BigInt, Sign};
use std::cmp::Ordering;

pub fn signed(bits: &Bits, width: usize) -> BigInt {
    let value = BigInt::from(bits.clone());
    if bits.bit(width as u64 - 1) { value - BigInt::from(power(width)) } else { value }
}

pub fn number(bits: &Bits, width: usize, is_signed: bool) -> BigInt {
    if is_signed { signed(bits, width) } else { bits.clone().into() }
}

pub fn wrapped(value: impl Into<BigInt>, width: usize) -> Bits {
    (value.into() & BigInt::from(ones(width))).into_parts().1
}

pub fn saturated(value: BigInt, width: usize, is_signed: bool) -> BigInt {
    let greatest = BigInt::from(ones(width - usize::from(is_signed)));
    value.clamp(if is_signed { !&greatest } else { BigInt::ZERO }, greatest)
}

/// An instruction or intrinsic whose operands and result have one type.
pub fn arithmetic(name: &str, element: Element, operands: &[&Bits]) -> Bits {
    match element {
        Element::Float(format) => float(name, format, operands),
        _ => integer(name, element.width(), operands),
    }
}

/// The unbounded result of `sadd`, `umul` and their like.
pub fn exact(name: &str, width: usize, a: &Bits, b: &Bits) -> BigInt {
    let [a, b] = [a, b].map(|bits| number(bits, width, name.starts_with('s')));
    match &name[1..4] {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "div" => a / b,
        "rem" => a % b,
        "shl" => a << small(b.magnitude()),
        "min" => a.min(b),
        "max" => a.max(b),
        _ => unreachable!("no oracle for {name}"),
    }
}

fn integer(name: &str, width: usize, operands: &[&Bits]) -> Bits {
    let (a, b) = (operands[0], operands.get(1).unwrap_or(&operands[0]));
    let funnel = || ((a << width) | *b, small(&(operands[2] % width)));
    let result: BigInt = match name {
        "add" => (a + *b).into(),
        "sub" => exact("usub", width, a, b),
        "mul" => (a * *b).into(),
        "and" => (a & *b).into(),
        "or" => (a | *b).into(),
        "xor" => (a ^ *b).into(),
        "shl" => (a << small(b)).into(),
        "lshr" => (a >> small(b)).into(),
        "ashr" => signed(a, width) >> small(b),
        "abs" => signed(a, width).into_parts().1.into(),
        "ctpop" => a.count_ones().into(),
        "ctlz" => (width as u64 - a.bits()).into(),
        "cttz" => a.trailing_zeros().unwrap_or(width as u64).into(),
        "bswap" | "bitreverse" => {
            let (digit, radix) = if name == "bswap" { (8, 256) } else { (1, 2) };
            let mut digits = a.to_radix_le(radix);
            digits.resize(width / digit, 0);
            BigInt::from_radix_be(Sign::Plus, &digits, radix).expect("digits are below the radix")
        }
        "fshl" | "fshr" => {
            let (pair, amount) = funnel();
            (pair >> if name == "fshl" { width - amount } else { amount }).into()
        }
        _ if name.ends_with(".sat") => {
            saturated(exact(name, width, a, b), width, name.starts_with('s'))
        }
        _ => exact(name, width, a, b),
    };
    wrapped(result, width)
}

fn float(name: &str, format: Format, operands: &[&Bits]) -> Bits {
    let reals: Vec<_> = operands.iter().map(|bits| format.decode(bits)).collect();
    let (a, b) = (&reals[0], reals.get(1).unwrap_or(&reals[0]));
    let result = match name {
        "fadd" => a.plus(b),
        "fsub" => a.plus(&b.negated()),
        "fmul" => a.times(b),
        "fdiv" => a.over(b),
        "frem" => a.remainder(b),
        "fma" => a.times(b).plus(&reals[2]),
        "sqrt" => a.root(),
        "fneg" => a.negated(),
        "fabs" => Real { negative: false, ..a.clone() },
        "copysign" => Real { negative: b.negative, ..a.clone() },
        "minimum" | "maximum" if a.is_nan() || b.is_nan() => NAN,
        _ if name.starts_with("min") || name.starts_with("max") => {
            let order = a.compare(b).map(|order| order.then(b.negative.cmp(&a.negative)));
            let takes_a =
                order.map_or(b.is_nan(), |order| order.is_lt() == name.starts_with("min"));
            if takes_a { a.clone() } else { b.clone() }
        }
        _ => a.integral(name),
    };
    format.encode(&result)
}

pub fn compare(predicate: &str, element: Element, a: &Bits, b: &Bits) -> bool {
    let order = match element {
        Element::Float(format) => format.decode(a).compare(&format.decode(b)),
        _ if predicate.starts_with('s') => {
            Some(signed(a, element.width()).cmp(&signed(b, element.width())))
        }
        _ => Some(a.cmp(b)),
    };
    let Some(order) = order else { return predicate.starts_with('u') || predicate == "true" };
    let holds = match &predicate[predicate.len() - 2..] {
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        _ => return predicate == "ord" || predicate == "true",
    };
    holds(order)
}

/// A cast that keeps the lanes. Conversions to integers saturate.
pub fn cast(name: &str, from: Element, to: Element, bits: &Bits) -> Bits {
    let is_signed = name.starts_with('s') || name.starts_with("fptosi");
    match (from, to) {
        (Element::Float(from), Element::Float(to)) => to.encode(&from.decode(bits)),
        (Element::Float(from), _) => {
            let real = from.decode(bits);
            let huge = || signed(&Bits::from(1 + 2 * u8::from(real.negative)), 2) << to.width();
            let value =
                if real.is_nan() { BigInt::ZERO } else { real.truncated().unwrap_or_else(huge) };
            wrapped(saturated(value, to.width(), is_signed), to.width())
        }
        (_, Element::Float(to)) => {
            to.encode(&Real::scaled(number(bits, from.width(), is_signed), 0))
        }
        _ => wrapped(number(bits, from.width(), is_signed), to.width()),
    }
}

/// Whether a division of these lanes is defined.
pub fn divides(name: &str, width: usize, a: &Bits, b: &Bits) -> bool {
    is_set(b) && !(name.starts_with('s') && *a == power(width - 1) && *b == ones(width))
}
