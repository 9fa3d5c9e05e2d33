//! The bits of integer and floating-point literals.

use lanewright_ir::FloatFormat;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::cursor::{Cursor, spelling};
use super::{Result, fail};

/// Whether a number starts here.
#[inline(always)]
pub fn starts_number(text: &Cursor) -> bool {
    matches!(text.rest(), [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's', b'0', b'x', ..])
}

/// An integer of at most 64 bits. Like LLVM, this drops the bits that do not fit.
#[inline(always)]
pub fn narrow_integer(text: &mut Cursor, bits: u32) -> Result<u64> {
    let negative = text.peek() == b'-';
    let mut value = [0];
    if let Some((magnitude, end)) = text.digits_at(text.position + usize::from(negative)) {
        text.move_to(end);
        value[0] = if negative { magnitude.wrapping_neg() } else { magnitude };
    } else {
        integer(text, bits, &mut value)?;
    }
    Ok(value[0] & u64::MAX >> (64 - bits))
}

/// Fills `words`, which must be zero and just enough for `bits`, with an integer of any width.
pub fn integer(text: &mut Cursor, bits: u32, words: &mut [u64]) -> Result<()> {
    let word = text.word();
    let all = |digits: &[u8], is_digit: fn(&u8) -> bool| {
        !digits.is_empty() && digits.iter().all(is_digit)
    };
    match word {
        [sign @ (b'u' | b's'), b'0', b'x', digits @ ..] if all(digits, u8::is_ascii_hexdigit) => {
            hexadecimal(digits, *sign == b's', words);
        }
        [b'-', digits @ ..] if all(digits, u8::is_ascii_digit) => {
            decimal(digits, words);
            negate(words);
        }
        _ if all(word, u8::is_ascii_digit) => decimal(word, words),
        [b'0', b'x', ..] => return text.expected("an integer (a hexadecimal one starts with u0x)"),
        _ => return text.expected("an integer"),
    }
    text.advance(word.len());
    words[words.len() - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
    Ok(())
}

fn decimal(digits: &[u8], words: &mut [u64]) {
    // Each chunk adds less than a word, so the words beyond its number are still zero.
    for (number, chunk) in digits.chunks(19).enumerate() {
        let scale = 10u128.pow(chunk.len() as u32);
        let mut carry = chunk.iter().fold(0, |sum, digit| sum * 10 + u128::from(digit - b'0'));
        for word in words.iter_mut().take(number + 1) {
            carry += u128::from(*word) * scale;
            *word = carry as u64;
            carry >>= 64;
        }
    }
}

fn negate(words: &mut [u64]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

/// The sign of a signed literal is its highest set bit, so `s0x0001` is -1.
fn hexadecimal(digits: &[u8], signed: bool, words: &mut [u64]) {
    let mut active_bits = 0;
    for (number, chunk) in digits.rchunks(16).enumerate() {
        let value = u64::from_str_radix(spelling(chunk), 16).unwrap_or(0);
        if let Some(word) = words.get_mut(number) {
            *word = value;
        }
        if let Some(highest) = value.checked_ilog2() {
            active_bits = number * 64 + highest as usize + 1;
        }
    }
    if signed && active_bits > 0 {
        for (number, word) in words.iter_mut().enumerate().skip(active_bits / 64) {
            *word |= u64::MAX << active_bits.saturating_sub(number * 64);
        }
    }
}

/// A decimal literal and one with a plain `0x` both denote a double, which `format` must be able
/// to hold exactly. A letter after `0x` gives the bits of another format.
pub fn float(text: &mut Cursor, format: FloatFormat) -> Result<u128> {
    const WANTED: &str = "a floating-point number such as 1.0";
    let (start, mut end) = (text.position, text.position + text.word().len());
    while text.byte_at(end) == b'+' {
        end += 1 + text.word_at(end + 1).len();
    }
    let literal = spelling(&text.bytes[start..end]);
    let parsed = match literal.strip_prefix("0x") {
        Some(digits) => float_bits(digits),
        None if !literal.contains('.') => None,
        None => {
            literal.parse().ok().map(|value: f64| (FloatFormat::Double, value.to_bits().into()))
        }
    };
    let Some((written, bits)) = parsed else { return text.expected(WANTED) };
    text.move_to(end);
    if written == format {
        return Ok(bits);
    }
    let name = format.name();
    if written != FloatFormat::Double {
        return fail(
            start,
            format!("type mismatch: expected '{name}', found '{}'", written.name()),
        );
    }
    let (converted, rounded) = from_double(bits as u64, format);
    if rounded == bits as u64 {
        return Ok(converted);
    }
    fail(start, format!("'{name}' cannot hold {literal} exactly; the nearest is 0x{rounded:016X}"))
}

fn float_bits(digits: &str) -> Option<(FloatFormat, u128)> {
    let (format, digits) = match digits.split_at_checked(1)? {
        ("H", rest) => (FloatFormat::Half, rest),
        ("R", rest) => (FloatFormat::BFloat, rest),
        ("K", rest) => (FloatFormat::X87, rest),
        ("L", rest) => (FloatFormat::Quad, rest),
        ("M", rest) => (FloatFormat::DoubleDouble, rest),
        _ => (FloatFormat::Double, digits),
    };
    let number = |digits: &str| u128::from_str_radix(digits, 16).ok();
    let bits = number(digits).filter(|_| !digits.starts_with('+'))?;
    let bits = match format {
        // The low word is written first.
        FloatFormat::Quad | FloatFormat::DoubleDouble if digits.len() <= 32 => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            number(high).unwrap_or(0) << 64 | number(low).unwrap_or(0)
        }
        _ => bits,
    };
    (bits.checked_shr(format.bits()).unwrap_or(0) == 0).then_some((format, bits))
}

/// The nearest value of `format`, and that value as a double again.
fn from_double(bits: u64, format: FloatFormat) -> (u128, u64) {
    match format {
        FloatFormat::Half => convert::<Half>(bits),
        FloatFormat::BFloat => convert::<BFloat>(bits),
        FloatFormat::Single => convert::<Single>(bits),
        FloatFormat::X87 => (convert::<X87DoubleExtended>(bits).0, bits),
        FloatFormat::Quad => (convert::<Quad>(bits).0, bits),
        FloatFormat::Double | FloatFormat::DoubleDouble => (bits.into(), bits),
    }
}

fn convert<F: FloatConvert<Double>>(bits: u64) -> (u128, u64)
where
    Double: FloatConvert<F>,
{
    const QUIET: u64 = 1 << 51;
    let double = Double::from_bits(bits.into());
    let converted: F = double.convert(&mut false).value;
    let back = converted.convert(&mut false).value.to_bits() as u64;
    // Conversion makes a signalling NaN quiet, which a literal must not suffer.
    if double.is_signaling() && back == bits | QUIET {
        return (converted.to_bits() & !(1 << (F::PRECISION - 2)), bits);
    }
    (converted.to_bits(), back)
}
