//! Counting, reversing and rotating bits with shifts and masks.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Opcode, Type, VirtReg};

use crate::{Builder, Op};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (x, width) = (*op.inputs.first()?, op.a.lane_bits());
    let has = |opcode| b.context.legality.supports(opcode, op.a);
    Some(match op.opcode {
        G_ROTL => b.ternary(G_FSHL, x, x, op.inputs[1]),
        G_ROTR => b.ternary(G_FSHR, x, x, op.inputs[1]),
        G_FSHL | G_FSHR => funnel_shift(b, op),
        G_CTLZ_ZERO_UNDEF => b.unary(G_CTLZ, x),
        G_CTTZ_ZERO_UNDEF => b.unary(G_CTTZ, x),
        G_CTLZ if has(G_CTLZ_ZERO_UNDEF) => guard_zero(b, G_CTLZ_ZERO_UNDEF, x),
        G_CTTZ if has(G_CTTZ_ZERO_UNDEF) => guard_zero(b, G_CTTZ_ZERO_UNDEF, x),
        G_CTLZ => {
            let smeared = doublings(1, width).fold(x, |value, distance| {
                let shifted = b.lshr(value, distance);
                b.or(value, shifted)
            });
            let leading = b.not(smeared);
            b.unary(G_CTPOP, leading)
        }
        G_CTTZ => {
            let (below, inverted) = (b.sub(x, 1), b.not(x));
            let trailing = b.and(below, inverted);
            b.unary(G_CTPOP, trailing)
        }
        // Promotion has made the width a power of two for the rest.
        G_CTPOP => population(b, x),
        G_BSWAP => doublings(8, width).fold(x, |value, run| swap_runs(b, value, run)),
        G_BITREVERSE => {
            let bytes = if width > 8 { b.unary(G_BSWAP, x) } else { x };
            doublings(1, width.min(8)).fold(bytes, |value, run| swap_runs(b, value, run))
        }
        _ => return None,
    })
}

/// `first`, twice that, and so on, below `end`.
fn doublings(first: u32, end: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), |value| Some(value * 2))
        .take_while(move |&value| value < end)
}

/// Runs of `run` ones and as many zeros in turn, the ones lowest.
fn alternating(b: &mut Builder, ty: Type, run: u32) -> VirtReg {
    b.constant_from(ty, |word| match run {
        ..64 => u64::MAX / ((1 << run) + 1),
        _ if (word as u32 * 64 / run).is_multiple_of(2) => u64::MAX,
        _ => 0,
    })
}

fn swap_runs(b: &mut Builder, value: VirtReg, run: u32) -> VirtReg {
    let mask = alternating(b, b.type_of(value), run);
    let (low, high) = (b.and(value, mask), b.lshr(value, run));
    let (raised, lowered) = (b.shl(low, run), b.and(high, mask));
    b.or(raised, lowered)
}

fn guard_zero(b: &mut Builder, count: Opcode, value: VirtReg) -> VirtReg {
    let (counted, zero) = (b.unary(count, value), b.icmp(IntPredicate::Eq, value, 0));
    b.select(zero, b.type_of(value).lane_bits(), counted)
}

/// Sums neighbouring fields, each twice as wide as before, until bytes hold their own counts.
fn population(b: &mut Builder, value: VirtReg) -> VirtReg {
    let ty = b.type_of(value);
    let width = ty.lane_bits();
    let bytes = doublings(1, width.min(8)).fold(value, |fields, run| {
        let (mask, upper) = (alternating(b, ty, run), b.lshr(fields, run));
        let (lower, upper) = (b.and(fields, mask), b.and(upper, mask));
        b.add(lower, upper)
    });
    let total = doublings(8, width).fold(bytes, |sums, distance| {
        let shifted = b.lshr(sums, distance);
        b.add(sums, shifted)
    });
    if width > 8 { b.and(total, 0xff) } else { total }
}

fn funnel_shift(b: &mut Builder, op: &Op) -> VirtReg {
    let ([high, low, count], width) = (op.take(), op.a.lane_bits());
    let left = op.opcode == G_FSHL;
    let known =
        b.uniform_value(count).filter(|&count| count >= 0).map(|count| count % i64::from(width));
    let (high, low) = match known {
        _ if width == 1 || known == Some(0) => return if left { high } else { low },
        Some(count) => {
            let up = if left { count } else { i64::from(width) - count };
            (b.shl(high, up), b.lshr(low, i64::from(width) - up))
        }
        None => {
            let count = match width.is_power_of_two() {
                true => b.and(count, width - 1),
                false => b.binary(G_UREM, count, width),
            };
            // The other side goes in two steps, because one shift by the full width is poison.
            let rest = b.sub_from(width - 1, count);
            if left {
                let low = b.lshr(low, 1);
                (b.shl(high, count), b.lshr(low, rest))
            } else {
                let high = b.shl(high, 1);
                (b.shl(high, rest), b.lshr(low, count))
            }
        }
    };
    b.or(high, low)
}
