//! `half` and `bfloat` arithmetic, done in a wider format and rounded once more.
//!
//! `float` has more than twice their precision, so for the basic operations the two roundings
//! give what one would. Where they might not, the first one rounds to odd, which never makes a tie.

use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Type, VirtReg};
use smallvec::smallvec;

use super::convert::from_long;
use super::layout::{Layout, power_of_two};
use crate::legalize::promote::promote;
use crate::{Builder, Op, Results};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<Results> {
    let small = [op.a, op.b]
        .map(Type::element)
        .into_iter()
        .find(|&ty| ty == Type::HALF || ty == Type::BFLOAT)?;
    let (x, single) = (*op.inputs.first()?, op.a.with_element(Type::F32));
    let is_strict = op.flags.contains(InstFlags::STRICT);
    let is_in_place = small == Type::BFLOAT || !b.context.legality.half_routines;
    let result = match (op.opcode, small) {
        (G_FPEXT, _) if op.a == single && is_in_place => {
            let widen = if small == Type::BFLOAT { widen_bfloat } else { widen_half };
            let wide = widen(b, single, x);
            if !is_strict {
                return Some(smallvec![wide]);
            }
            // The product quiets a signalling NaN, and raises "invalid" for it.
            let one = power_of_two(b, single, 0, false);
            b.binary(G_FMUL, wide, one)
        }
        (G_FPTRUNC, _) if is_strict && is_in_place => round_strictly(b, op.a, x),
        (G_FPTRUNC, Type::BFLOAT) => {
            let narrowed = if op.b == single { x } else { narrow_to_odd(b, single, x) };
            round_to_bfloat(b, op.a, narrowed)
        }
        (G_FPTRUNC, _) if is_in_place => {
            if op.b != single {
                let narrowed = narrow_to_odd(b, single, x);
                return Some(smallvec![b.cast(G_FPTRUNC, op.a, narrowed)]);
            }
            round_to_half(b, op.a, x)
        }
        (G_SITOFP | G_UITOFP, Type::BFLOAT) if op.b.lane_bits() > 16 => {
            let exact = from_long(b, &Op { a: single, ..op.clone() }, 16);
            b.cast(G_FPTRUNC, op.a, exact)
        }
        (G_FMA, _) => fused_multiply_add(b, op),
        (G_FPEXT, _) if op.a != single => return promote(b, op, small, Type::F32),
        (
            G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FREM | G_FSQRT | G_FFLOOR | G_FCEIL | G_FTRUNC
            | G_FRINT | G_FNEARBYINT | G_FROUND | G_FROUNDEVEN | G_FPTOSI | G_FPTOUI | G_SITOFP
            | G_UITOFP | G_FPTOSI_SAT | G_FPTOUI_SAT,
            _,
        ) => return promote(b, op, small, Type::F32),
        (G_FCMP, _) => {
            let [x, y] = op.take().map(|value| b.cast(G_FPEXT, single, value));
            let holds = b.fcmp(op.operands[1].float_predicate(), x, y);
            b.sext(op.a, holds)
        }
        _ => return None,
    };
    Some(smallvec![result])
}

/// Rounds a `float` to nearest, ties to even, by carrying into its upper half.
fn round_to_bfloat(b: &mut Builder, ty: Type, value: VirtReg) -> VirtReg {
    let bits = b.as_int(value);
    let upper = b.lshr(bits, 16);
    let (odd, almost) = (b.and(upper, 1), b.add(bits, 0x7fff));
    let rounded = b.add(almost, odd);
    let (rounded, quiet) = (b.lshr(rounded, 16), b.or(upper, 0x40));
    let is_nan = b.fcmp(FloatPredicate::Uno, value, value);
    let result = b.select(is_nan, quiet, rounded);
    let result = b.trunc(ty.as_int(), result);
    b.bitcast(ty, result)
}

fn widen_bfloat(b: &mut Builder, single: Type, value: VirtReg) -> VirtReg {
    let bits = b.as_int(value);
    let bits = b.anyext(single.as_int(), bits);
    let bits = b.shl(bits, 16);
    b.bitcast(single, bits)
}

/// Moves the fields into place. The product corrects the exponent and normalizes a subnormal.
fn widen_half(b: &mut Builder, single: Type, value: VirtReg) -> VirtReg {
    let bits = b.as_int(value);
    let bits = b.zext(single.as_int(), bits);
    let (magnitude, sign) = (b.and(bits, 0x7fff), b.and(bits, 0x8000));
    let (moved, sign) = (b.shl(magnitude, 13), b.shl(sign, 16));
    let (moved, scale) = (b.bitcast(single, moved), b.constant(single, (127 + 112) << 23));
    let scaled = b.binary(G_FMUL, moved, scale);
    let scaled = b.as_int(scaled);
    let (is_special, special) =
        (b.icmp(IntPredicate::Uge, magnitude, 0x7c00), b.or(scaled, 0xff << 23));
    let magnitude = b.select(is_special, special, scaled);
    let result = b.or(magnitude, sign);
    b.bitcast(single, result)
}

/// Rounds a `float` to nearest, ties to even: a normal result by a carry, and a subnormal one by
/// adding one half, whose last place is the least `half`.
fn round_to_half(b: &mut Builder, ty: Type, value: VirtReg) -> VirtReg {
    const ONE_HALF: i32 = 126 << 23;
    let (single, bits) = (b.type_of(value), b.as_int(value));
    let (magnitude, sign) = (b.and(bits, i32::MAX), b.lshr(bits, 16));
    let kept = b.lshr(magnitude, 13);
    let (odd, almost) = (b.and(kept, 1), b.add(magnitude, 0xfff - (112 << 23)));
    let normal = b.add(almost, odd);
    let normal = b.lshr(normal, 13);

    let (positive, one_half) = (b.bitcast(single, magnitude), b.constant(single, ONE_HALF.into()));
    let sum = b.binary(G_FADD, positive, one_half);
    let sum = b.as_int(sum);
    let (subnormal, is_small) =
        (b.sub(sum, ONE_HALF), b.icmp(IntPredicate::Ult, magnitude, 113 << 23));
    let finite = b.select(is_small, subnormal, normal);
    let overflows = b.icmp(IntPredicate::Uge, magnitude, (127 + 16) << 23);
    let number = b.select(overflows, 0x7c00, finite);

    let (payload, is_nan) = (b.and(kept, 0x1ff), b.icmp(IntPredicate::Ugt, magnitude, 0xff << 23));
    let (nan, sign) = (b.or(payload, 0x7e00), b.and(sign, 0x8000));
    let result = b.select(is_nan, nan, number);
    let result = b.or(result, sign);
    let result = b.trunc(ty.as_int(), result);
    b.bitcast(ty, result)
}

/// Rounds by the current mode and with its exceptions, by leaving both to arithmetic on `double`.
fn round_strictly(b: &mut Builder, ty: Type, value: VirtReg) -> VirtReg {
    let double = ty.with_element(Type::F64);
    let (small, wide) = (Layout::of(ty), Layout::of(double));
    let with_field = |field| wide.with_field(field) as i64;
    let least_normal = with_field(wide.bias() + 1 - small.bias());
    let dropped = wide.significand_bits - small.significand_bits;
    let x = match b.type_of(value).lane_bits() {
        ..=64 => b.cast(G_FPEXT, double, value),
        _ => narrow_to_odd(b, double, value),
    };
    let bits = b.as_int(x);
    let (sign, exponent) = (b.and(bits, i64::MIN), b.and(bits, wide.infinity() as i64));

    // Adding the power of two whose last place is that of the result rounds to that place.
    let place = b.binary(G_SMAX, exponent, least_normal);
    let place = b.binary(G_SMIN, place, with_field(wide.bias() + 1 + small.bias()));
    let offset_bits = b.add(place, with_field(dropped));
    let offset_bits = b.or(offset_bits, sign);
    let offset = b.bitcast(double, offset_bits);
    let sum = b.binary(G_FADD, x, offset);
    let (rounded, sum_bits) = (b.binary(G_FSUB, sum, offset), b.as_int(sum));
    let subnormal = b.sub(sum_bits, offset_bits);

    // At the top of the wider range, the number overflows if it would in its own.
    let scale = power_of_two(b, double, wide.bias() - small.bias(), false);
    let scaled = b.binary(G_FMUL, rounded, scale);
    let scaled = b.as_int(scaled);
    let scaled = b.and(scaled, i64::MAX);
    let normal = b.lshr(scaled, dropped);
    let normal = b.sub(normal, (2 * (wide.bias() - small.bias())) << small.significand_bits);

    // This square is only there to raise "underflow".
    let is_tiny = b.icmp(IntPredicate::Slt, exponent, least_normal);
    let inexact = b.fcmp(FloatPredicate::One, rounded, x);
    let (underflows, zero) = (b.and(is_tiny, inexact), b.constant(double, 0));
    let factor = b.select(underflows, with_field(1), zero);
    b.binary(G_FMUL, factor, factor);

    let (magnitude, sign) = (b.select(is_tiny, subnormal, normal), b.lshr(sign, 48));
    let result = b.or(magnitude, sign);
    let result = b.trunc(ty.as_int(), result);
    b.bitcast(ty, result)
}

/// Where `inexact`, replaces `nearest` by the neighbour of the true value whose last bit is set.
/// `too_far` says that `nearest` is further from zero than the true value.
fn make_odd(b: &mut Builder, nearest: VirtReg, inexact: VirtReg, too_far: VirtReg) -> VirtReg {
    let bits = b.as_int(nearest);
    let step = b.sext(b.type_of(bits), too_far);
    let truncated = b.add(bits, step);
    let odd = b.or(truncated, 1);
    let bits = b.select(inexact, odd, bits);
    b.bitcast(b.type_of(nearest), bits)
}

fn narrow_to_odd(b: &mut Builder, ty: Type, value: VirtReg) -> VirtReg {
    let nearest = b.cast(G_FPTRUNC, ty, value);
    let back = b.cast(G_FPEXT, b.type_of(value), nearest);
    let inexact = b.fcmp(FloatPredicate::One, back, value);
    let [back, value] = [back, value].map(|value| b.unary(G_FABS, value));
    let too_far = b.fcmp(FloatPredicate::Ogt, back, value);
    make_odd(b, nearest, inexact, too_far)
}

/// What rounding to nearest took from the `sum` of `x` and `y`, by Knuth's method.
fn two_sum(b: &mut Builder, sum: VirtReg, [x, y]: [VirtReg; 2]) -> VirtReg {
    let y_part = b.binary(G_FSUB, sum, x);
    let x_part = b.binary(G_FSUB, sum, y_part);
    let errors = [b.binary(G_FSUB, x, x_part), b.binary(G_FSUB, y, y_part)];
    b.binary(G_FADD, errors[0], errors[1])
}

/// A number with the sign of that error. Taking the larger term from the sum is exact in every
/// rounding mode, but between infinities it would raise "invalid".
fn error_in_any_mode(b: &mut Builder, sum: VirtReg, [x, y]: [VirtReg; 2]) -> VirtReg {
    let [sum_size, x_size, y_size] = [sum, x, y].map(|value| {
        let bits = b.as_int(value);
        b.and(bits, i64::MAX)
    });
    let is_special = b.icmp(IntPredicate::Sge, sum_size, Layout::of(Type::F64).infinity() as i64);
    let is_first = b.icmp(IntPredicate::Sgt, x_size, y_size);
    let terms = [sum, b.select(is_first, x, y), b.select(is_first, y, x)];
    let [sum, larger, smaller] = terms.map(|term| b.select(is_special, 0, term));
    let kept = b.binary(G_FSUB, sum, larger);
    b.binary(G_FSUB, smaller, kept)
}

/// The product is exact in `double`, and the error of the addition says how to round it to odd.
fn fused_multiply_add(b: &mut Builder, op: &Op) -> VirtReg {
    let double = op.a.with_element(Type::F64);
    let [x, y, addend] = op.take().map(|value| b.cast(G_FPEXT, double, value));
    let product = b.binary(G_FMUL, x, y);
    let sum = b.binary(G_FADD, product, addend);
    let find_error = if op.flags.contains(InstFlags::STRICT) { error_in_any_mode } else { two_sum };
    let (error, zero) = (find_error(b, sum, [product, addend]), b.constant(double, 0));
    let inexact = b.fcmp(FloatPredicate::One, error, zero);
    let [sum_bits, error_bits] = [sum, error].map(|value| b.as_int(value));
    let signs = b.xor(sum_bits, error_bits);
    let too_far = b.icmp(IntPredicate::Slt, signs, 0);
    let odd = make_odd(b, sum, inexact, too_far);
    b.cast(G_FPTRUNC, op.a, odd)
}
