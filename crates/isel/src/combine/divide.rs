//! Multiplication and division by constants, as shifts and high products.
//!
//! The multipliers are those of Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994), with the short forms wherever their error allows.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, Type, VirtReg};

use crate::builder::low_bits_word;
use crate::{Builder, Op};

pub(super) fn by_constant(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ([x, y], width) = (op.take(), op.a.lane_bits());
    let divisor = b.uniform_value(y)?;
    if divisor > 1 && divisor & (divisor - 1) == 0 {
        return Some(by_power_of_two(b, op, divisor));
    }
    let pays = b.context.optimize || op.a.is_vector();
    if op.opcode == G_MUL
        || !pays
        || !matches!(width, 8 | 16 | 32 | 64)
        || divisor.unsigned_abs() < 3
    {
        return None;
    }
    let quotient = match op.opcode {
        G_UDIV | G_UREM => unsigned_quotient(b, x, divisor as u64 & low_bits_word(width, 0))?,
        _ => signed_quotient(b, x, divisor)?,
    };
    if matches!(op.opcode, G_UDIV | G_SDIV) {
        return Some(quotient);
    }
    let multiple = b.mul(quotient, y);
    Some(b.sub(x, multiple))
}

fn by_power_of_two(b: &mut Builder, op: &Op, power: i64) -> VirtReg {
    let (x, shift) = (op.inputs[0], power.trailing_zeros());
    match op.opcode {
        G_MUL => b.shl(x, shift),
        G_UDIV => b.lshr(x, shift),
        G_UREM => b.and(x, power - 1),
        G_SDIV if op.flags.contains(InstFlags::EXACT) => b.ashr(x, shift),
        _ => {
            // A shift rounds down, so a negative dividend is first raised by `power - 1`.
            let sign = b.sign_fill(x);
            let bias = b.lshr(sign, op.a.lane_bits() - shift);
            let biased = b.add(x, bias);
            if op.opcode == G_SDIV {
                return b.ashr(biased, shift);
            }
            let multiple = b.and(biased, -power);
            b.sub(x, multiple)
        }
    }
}

/// Two to the `power` over `divisor`, rounded up, and what that rounding adds to the numerator.
fn reciprocal(power: u32, divisor: u64) -> (u128, u128) {
    let multiplier = (1_u128 << power).div_ceil(divisor.into());
    (multiplier, multiplier * u128::from(divisor) - (1 << power))
}

/// Whether one product in a whole register takes the place of a high half.
fn has_wide_products(b: &Builder, x: VirtReg) -> bool {
    !b.type_of(x).is_vector() && b.context.legality.supports(G_MUL, Type::I64)
}

fn unsigned_quotient(b: &mut Builder, x: VirtReg, divisor: u64) -> Option<VirtReg> {
    let (width, log) = (b.type_of(x).lane_bits(), divisor.ilog2());
    if divisor.is_power_of_two() || log == width - 1 {
        return None;
    }
    let (multiplier, error) = reciprocal(width + log, divisor);
    if error <= 1 << log && width == 32 && has_wide_products(b, x) {
        let wide = b.zext(Type::I64, x);
        let product = b.mul(wide, multiplier as i64);
        let quotient = b.lshr(product, width + log);
        return Some(b.trunc(Type::I32, quotient));
    } else if error <= 1 << log {
        let high = b.binary(G_UMULH, x, multiplier as i64);
        return Some(b.lshr(high, log));
    }
    // The multiplier needs one more bit than there is, so the dividend is added back in halves.
    let high = b.binary(G_UMULH, x, reciprocal(width + log + 1, divisor).0 as i64);
    let rest = b.sub(x, high);
    let half = b.lshr(rest, 1);
    let sum = b.add(half, high);
    Some(b.lshr(sum, log))
}

fn signed_quotient(b: &mut Builder, x: VirtReg, divisor: i64) -> Option<VirtReg> {
    let magnitude =
        Some(divisor.unsigned_abs()).filter(|magnitude| !magnitude.is_power_of_two())?;
    let (width, log) = (b.type_of(x).lane_bits(), magnitude.ilog2());
    let (multiplier, error) = reciprocal(width + log - 1, magnitude);
    let floor = if error <= 1 << log {
        let high = b.binary(G_SMULH, x, multiplier as i64);
        b.ashr(high, log - 1)
    } else {
        // This multiplier reads as negative, which takes the dividend off once too often.
        let high = b.binary(G_SMULH, x, reciprocal(width + log, magnitude).0 as i64);
        let high = b.add(high, x);
        b.ashr(high, log)
    };
    let sign = b.sign_fill(x);
    Some(if divisor < 0 { b.sub(sign, floor) } else { b.sub(floor, sign) })
}
