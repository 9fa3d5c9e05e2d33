//! Integer arithmetic that few machines have: extremes, saturation, overflow and high products.

use lanewright_mir::IntPredicate::*;
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use crate::legalize::expand::MAX_UNROLLED_PRODUCT;
use crate::{Builder, Op, Results};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (x, y) = (*op.inputs.first()?, *op.inputs.last()?);
    let extreme = |b: &mut Builder, predicate| {
        let first = b.icmp(predicate, x, y);
        b.select(first, x, y)
    };
    Some(match op.opcode {
        G_UMIN | G_UMAX if b.context.legality.supports(G_USUBSAT, op.a) => {
            let excess = b.binary(G_USUBSAT, x, y);
            if op.opcode == G_UMIN { b.sub(x, excess) } else { b.add(y, excess) }
        }
        G_SMIN => extreme(b, Slt),
        G_SMAX => extreme(b, Sgt),
        G_UMIN => extreme(b, Ult),
        G_UMAX => extreme(b, Ugt),
        G_ABS => {
            let sign = b.sign_fill(x);
            b.apply_sign(x, sign)
        }
        G_UADDSAT | G_USUBSAT => {
            let (checked, limit) =
                if op.opcode == G_UADDSAT { (G_UADDO, -1) } else { (G_USUBO, 0) };
            let [result, overflowed] = b.with_overflow(checked, x, y);
            b.select(overflowed, limit, result)
        }
        G_SADDSAT | G_SSUBSAT => {
            let checked = if op.opcode == G_SADDSAT { G_SADDO } else { G_SSUBO };
            let [result, overflowed] = b.with_overflow(checked, x, y);
            let limit = limit_with_sign_of(b, x);
            b.select(overflowed, limit, result)
        }
        G_USHLSAT | G_SSHLSAT => {
            let signed = op.opcode == G_SSHLSAT;
            let result = b.shl(x, y);
            let restored = b.binary(if signed { G_ASHR } else { G_LSHR }, result, y);
            let lost = b.icmp(Ne, restored, x);
            let limit = if signed { limit_with_sign_of(b, x) } else { b.constant(op.a, -1) };
            b.select(lost, limit, result)
        }
        G_UMUL_HALVES | G_SMUL_HALVES => b.mul(x, y),
        G_UAVGCEIL => {
            let (either, differing) = (b.or(x, y), b.xor(x, y));
            let half = b.lshr(differing, 1);
            b.sub(either, half)
        }
        G_SHL | G_LSHR | G_ASHR if op.a.is_vector() => {
            // One step for each bit of the count, which is moved up to where a sign test sees it.
            let width = op.a.lane_bits();
            (0..width.ilog2()).fold(x, |value, bit| {
                let (shifted, raised) =
                    (b.binary(op.opcode, value, 1 << bit), b.shl(y, width - 1 - bit));
                let wanted = b.icmp(Slt, raised, 0);
                b.select(wanted, shifted, value)
            })
        }
        // No vector has lanes of twice this width, so these go one at a time.
        G_UMULH | G_SMULH if op.a.is_vector() && op.a.lane_bits() > Type::MAX_LANE_BITS / 2 => {
            return None;
        }
        G_UMULH | G_SMULH => high_product(b, op),
        _ => return None,
    })
}

/// The least signed number if `value` is negative, otherwise the greatest.
fn limit_with_sign_of(b: &mut Builder, value: VirtReg) -> VirtReg {
    let ty = b.type_of(value);
    let (sign, greatest) = (b.sign_fill(value), b.low_bits(ty, ty.lane_bits() - 1));
    b.xor(sign, greatest)
}

pub(super) fn with_overflow(b: &mut Builder, op: &Op) -> Option<Results> {
    let wrapping = match op.opcode {
        G_SADDO | G_UADDO => G_ADD,
        G_SSUBO | G_USUBO => G_SUB,
        G_SMULO | G_UMULO => G_MUL,
        _ => return None,
    };
    let [x, y] = op.take();
    let result = b.binary(wrapping, x, y);
    let overflowed = match op.opcode {
        G_UADDO => b.icmp(Ult, result, x),
        G_USUBO => b.icmp(Ult, x, y),
        G_UMULO => {
            let high = b.binary(G_UMULH, x, y);
            b.icmp(Ne, high, 0)
        }
        G_SMULO => {
            let (high, sign) = (b.binary(G_SMULH, x, y), b.sign_fill(result));
            b.icmp(Ne, high, sign)
        }
        _ => {
            let changed = b.xor(result, x);
            let possible = b.xor(if wrapping == G_ADD { result } else { x }, y);
            let both = b.and(changed, possible);
            b.icmp(Slt, both, 0)
        }
    };
    Some([result, overflowed].into())
}

fn high_product(b: &mut Builder, op: &Op) -> VirtReg {
    let ([x, y], width) = (op.take(), op.a.lane_bits());
    let signed = op.opcode == G_SMULH;
    // Expanding a product of twice the width asks for this very operation, unless the width is odd.
    let expanded = width >= b.context.legality.widest_int().lane_bits()
        && width.next_power_of_two() * 2 <= MAX_UNROLLED_PRODUCT;
    if !expanded || !width.is_power_of_two() {
        let double = op.a.with_element(Type::int(width * 2));
        let [x, y] =
            [x, y].map(|value| b.cast(if signed { G_SEXT } else { G_ZEXT }, double, value));
        let halves = if signed { G_SMUL_HALVES } else { G_UMUL_HALVES };
        let product = b.binary(if op.a.is_vector() { halves } else { G_MUL }, x, y);
        let high = b.lshr(product, width);
        return b.trunc(op.a, high);
    }
    if signed {
        let unsigned = b.binary(G_UMULH, x, y);
        return [(x, y), (y, x)].into_iter().fold(unsigned, |high, (factor, other)| {
            let sign = b.sign_fill(factor);
            let excess = b.and(sign, other);
            b.sub(high, excess)
        });
    }
    let mask = b.low_bits(op.a, width / 2);
    let halves = |b: &mut Builder, value| [b.and(value, mask), b.lshr(value, width / 2)];
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let multiply_add = |b: &mut Builder, x, y, carry| {
        let product = b.mul(x, y);
        b.add(product, carry)
    };
    let lowest = b.mul(x_low, y_low);
    let [_, carry] = halves(b, lowest);
    let first = multiply_add(b, x_high, y_low, carry);
    let [middle, first_carry] = halves(b, first);
    let second = multiply_add(b, x_low, y_high, middle);
    let [_, second_carry] = halves(b, second);
    let high = multiply_add(b, x_high, y_high, first_carry);
    b.add(high, second_carry)
}
