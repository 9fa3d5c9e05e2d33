//! Conversions between integers and floats, built from the signed ones that machines have.

use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Type, VirtReg};

use super::layout::{Layout, power_of_two};
use crate::{Builder, Op};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let word = b.context.legality.widest_int().lane_bits();
    let int = if op.a.is_float() { op.b } else { op.a };
    let (x, width) = (*op.inputs.first()?, int.lane_bits());
    // libgcc's routines for two words raise "inexact" for whole numbers, and on a 32-bit machine
    // always round to nearest. Those for `fp128` are exact.
    let avoids_routine = op.flags.contains(InstFlags::STRICT)
        && width == word * 2
        && ![op.a, op.b].iter().any(|ty| ty.element() == Type::F128);
    Some(match op.opcode {
        G_FPTOSI_SAT | G_FPTOUI_SAT => saturating(b, op),
        G_SITOFP | G_UITOFP if width < 32 => {
            let extension = if op.opcode == G_SITOFP { G_SEXT } else { G_ZEXT };
            let wide = b.cast(extension, int.with_element(Type::I32), x);
            b.cast(G_SITOFP, op.a, wide)
        }
        G_FPTOSI | G_FPTOUI if width < 32 => {
            let wide = b.cast(G_FPTOSI, int.with_element(Type::I32), x);
            b.trunc_losslessly(int, wide, op.opcode == G_FPTOSI)
        }
        G_SITOFP | G_UITOFP if width > word * 2 => match op.a.element() {
            // Two words of 32 bits are less than its precision.
            Type::F128 if width == 128 => from_halves(b, op),
            Type::F128 => from_long(b, op, 128),
            _ => from_long(b, op, word * 2),
        },
        G_FPTOSI | G_FPTOUI if width > word * 2 || avoids_routine => to_long(b, op),
        G_SITOFP | G_UITOFP if avoids_routine && word == 32 => match op.a.element() {
            Type::F64 => from_halves(b, op),
            _ => from_long(b, op, word),
        },
        G_UITOFP if width <= word => from_unsigned(b, op),
        G_FPTOUI if width <= word => {
            // The upper half of the range is moved down into the signed one, and back.
            let middle = power_of_two(b, op.b, width - 1, false);
            let (upper, zero) = (b.fcmp(FloatPredicate::Oge, x, middle), b.constant(op.b, 0));
            let offset = b.select(upper, middle, zero);
            let lowered = b.binary(G_FSUB, x, offset);
            let (converted, top) = (b.cast(G_FPTOSI, int, lowered), b.zext(int, upper));
            let top = b.shl(top, width - 1);
            b.xor(converted, top)
        }
        _ => return None,
    })
}

fn saturating(b: &mut Builder, op: &Op) -> VirtReg {
    let (x, width) = (op.inputs[0], op.a.lane_bits());
    let signed = op.opcode == G_FPTOSI_SAT;
    let magnitude_bits = width - u32::from(signed);
    let converted = b.cast(if signed { G_FPTOSI } else { G_FPTOUI }, op.a, x);
    // Both bounds are powers of two, so they are exact wherever they are finite.
    let beyond = power_of_two(b, op.b, magnitude_bits, false);
    let (too_high, greatest) =
        (b.fcmp(FloatPredicate::Oge, x, beyond), b.low_bits(op.a, magnitude_bits));
    let mut result = b.select(too_high, greatest, converted);
    let is_zero = if signed {
        let lowest = power_of_two(b, op.b, magnitude_bits, true);
        let (too_low, least) = (b.fcmp(FloatPredicate::Ole, x, lowest), b.sign_bit(op.a));
        result = b.select(too_low, least, result);
        b.fcmp(FloatPredicate::Uno, x, x)
    } else {
        let zero = b.constant(op.b, 0);
        b.fcmp(FloatPredicate::Ule, x, zero)
    };
    b.select(is_zero, 0, result)
}

fn from_unsigned(b: &mut Builder, op: &Op) -> VirtReg {
    let (x, width) = (op.inputs[0], op.b.lane_bits());
    let layout = Layout::of(op.a);
    if op.a.is_vector() && !layout.explicit_one && layout.significand_bits >= width {
        // As the fraction of the float whose last place is one, the number is added to that float.
        let (fraction, base) =
            (b.zext(op.a.as_int(), x), power_of_two(b, op.a, layout.significand_bits, false));
        let exponent = b.as_int(base);
        let bits = b.or(fraction, exponent);
        let sum = b.bitcast(op.a, bits);
        let difference = b.binary(G_FSUB, sum, base);
        // Rounding downwards, zero would come out negative.
        return if op.flags.contains(InstFlags::STRICT) {
            b.unary(G_FABS, difference)
        } else {
            difference
        };
    }
    let upper = b.icmp(IntPredicate::Slt, x, 0);
    if layout.precision() >= width {
        let (signed, zero) = (b.cast(G_SITOFP, op.a, x), b.constant(op.a, 0));
        let range = power_of_two(b, op.a, width, false);
        let correction = b.select(upper, range, zero);
        return b.binary(G_FADD, signed, correction);
    }
    // Halving keeps the lost bit in the lowest place, where it still decides the rounding.
    let (half, lost) = (b.lshr(x, 1), b.and(x, 1));
    let half = b.or(half, lost);
    let fitting = b.select(upper, half, x);
    let converted = b.cast(G_SITOFP, op.a, fitting);
    let doubled = b.binary(G_FADD, converted, converted);
    b.select(upper, doubled, converted)
}

/// For a float that holds either half of the integer exactly, so that only their sum is rounded.
fn from_halves(b: &mut Builder, op: &Op) -> VirtReg {
    let bits = op.b.lane_bits() / 2;
    let (half, high) = (op.b.with_element(Type::int(bits)), b.lshr(op.inputs[0], bits));
    let [low, high] = [op.inputs[0], high].map(|part| b.trunc(half, part));
    let (low, high) = (b.cast(G_UITOFP, op.a, low), b.cast(op.opcode, op.a, high));
    let scale = power_of_two(b, op.a, bits, false);
    let high = b.binary(G_FMUL, high, scale);
    b.binary(G_FADD, high, low)
}

/// Converts the leading `kept - 1` bits, the last of them standing for all that follow, and scales
/// the result. That rounds as the whole would if `kept` is at least three above the precision.
pub(super) fn from_long(b: &mut Builder, op: &Op, kept: u32) -> VirtReg {
    let (x, width) = (op.inputs[0], op.b.lane_bits());
    let sign = if op.opcode == G_SITOFP { b.sign_fill(x) } else { b.constant(op.b, 0) };
    let magnitude = b.apply_sign(x, sign);
    let leading = b.unary(G_CTLZ, magnitude);
    let leading = b.fit(G_ZEXT, op.b.with_element(Type::I32), leading);
    let excess = b.sub_from(width - (kept - 1), leading);
    let excess = b.binary(G_SMAX, excess, 0);

    let distance = b.fit(G_ZEXT, op.b, excess);
    let top = b.lshr(magnitude, distance);
    let restored = b.shl(top, distance);
    let inexact = b.icmp(IntPredicate::Ne, restored, magnitude);
    let short = op.b.with_element(Type::int(kept));
    let (top, sticky, sign) = (b.trunc(short, top), b.zext(short, inexact), b.trunc(short, sign));
    let top = b.or(top, sticky);
    let top = b.apply_sign(top, sign);
    let converted = b.cast(G_SITOFP, op.a, top);

    let layout = Layout::of(op.a);
    let exponent = b.binary(G_UMIN, excess, layout.bias());
    let exponent = b.fit(G_ZEXT, op.a.as_int(), exponent);
    let (raised, one) = (
        b.shl(exponent, layout.significand_bits),
        b.unsigned(op.a.as_int(), layout.with_field(layout.bias())),
    );
    let scale = b.add(one, raised);
    let scale = b.bitcast(op.a, scale);
    b.binary(G_FMUL, converted, scale)
}

/// Shifts the significand to where its exponent says.
fn to_long(b: &mut Builder, op: &Op) -> VirtReg {
    let layout = Layout::of(op.b);
    let point = layout.precision() - 1;
    let bits = b.as_int(op.inputs[0]);
    let sign = b.sign_fill(bits);
    let field = b.lshr(bits, layout.significand_bits);
    let field = b.fit(G_ZEXT, op.a.with_element(Type::I32), field);
    let field = b.and(field, (1 << layout.exponent_bits) - 1);

    let ty = op.a.with_element(Type::int(op.a.lane_bits().max(op.b.lane_bits())));
    let (bits, fraction, one) = (b.zext(ty, bits), b.low_bits(ty, point), b.single_bit(ty, point));
    let fraction = b.and(bits, fraction);
    let significand = b.or(fraction, one);
    let whole = layout.bias() + point;
    let (up, down) = (b.sub(field, whole), b.sub_from(whole, field));
    let (up, down) = (b.zext(ty, up), b.zext(ty, down));
    let (large, small) = (b.shl(significand, up), b.lshr(significand, down));
    let is_large = b.icmp(IntPredicate::Uge, field, whole);
    let magnitude = b.select(is_large, large, small);
    let is_fraction = b.icmp(IntPredicate::Ult, field, layout.bias());
    let magnitude = b.select(is_fraction, 0, magnitude);
    let (magnitude, sign) = (b.trunc(op.a, magnitude), b.fit(G_SEXT, op.a, sign));
    let result = b.apply_sign(magnitude, sign);
    if op.flags.contains(InstFlags::STRICT) {
        let limit = layout.bias() + op.a.lane_bits().min(layout.bias() + 1);
        let too_long = b.icmp(IntPredicate::Uge, field, limit);
        let kept = if op.opcode == G_FPTOSI { b.sign_fill(result) } else { b.constant(op.a, 0) };
        let (differs, is_whole) = (b.icmp(IntPredicate::Ne, kept, sign), b.not(is_fraction));
        let lost_sign = b.and(differs, is_whole);
        let is_outside = b.or(too_long, lost_sign);
        raise_invalid(b, is_outside);
    }
    result
}

/// Converts an infinity where `condition` holds.
fn raise_invalid(b: &mut Builder, condition: VirtReg) {
    let single = b.type_of(condition).with_element(Type::F32);
    let zero = b.constant(single, 0);
    let value = b.select(condition, Layout::of(single).infinity() as i64, zero);
    b.cast(G_FPTOSI, single.as_int(), value);
}
