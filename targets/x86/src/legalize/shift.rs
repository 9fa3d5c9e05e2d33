//! Vector shifts. SSE has them only for lanes of 16 bits and more, all by one count.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{FunctionFlags, Type, VirtReg};

use super::{F32, I8, I16, I32, I64, filling};
use crate::cpu::AVX512;
use crate::feature::{AVX2, SSE4_1};
use crate::inst::*;

/// `None` leaves bytes and words to be shifted one bit of the count at a time.
pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ([x, count], lane) = (op.take(), op.a.element());
    if op.opcode == G_ASHR && (lane == I8 || lane == I64 && !b.has(AVX512)) {
        // Flipping the sign bit where it lands and subtracting it there extends it.
        let sign = b.sign_bit(op.a);
        let (shifted, sign) = (b.lshr(x, count), b.lshr(sign, count));
        return Some(b.apply_sign(shifted, sign));
    }
    let may_raise = !b.function.flags.contains(FunctionFlags::STRICT_FLOATS);
    Some(match (lane, b.uniform_value(count), b.splat_source(count)) {
        (I8, Some(1), _) if op.opcode == G_SHL => b.add(x, x),
        (I8, _, Some(scalar)) => bytes_as_words(b, op, scalar),
        (_, Some(_), _) => op.outputs[0],
        (_, _, Some(scalar)) => {
            let scalar = b.fit(G_ZEXT, I32, scalar);
            let count = b.value(MOVDXR, I32.times(4), [scalar.into()]);
            by_one_count(b, op, count)
        }
        (I32 | I64, ..) if b.has(AVX2) => op.outputs[0],
        (I16, ..) if b.has(AVX512) => op.outputs[0],
        (I16 | I32, ..) if op.opcode == G_SHL && b.floats(count) => {
            let powers = b.build_lanes(op.a.count().min, |b, index| {
                let known =
                    b.known_lane(count, index).and_then(|count| b.function.constant_value(count));
                b.constant(lane, 1 << (known.unwrap_or(0) & 31))
            });
            b.mul(x, powers)
        }
        (I8, ..) if b.has(AVX512) => in_wider_lanes(b, op, I16),
        (I16, ..) if b.has(AVX2) => in_wider_lanes(b, op, I32),
        (I32, ..) if op.opcode == G_SHL && b.has(SSE4_1) && may_raise => {
            // Two to the count is a float with that exponent. At 31 the conversion overflows to
            // the very bit that is wanted.
            let exponent = b.shl(count, 23);
            let power = b.add(exponent, 0x3f80_0000);
            let power = b.bitcast(op.a.with_element(F32), power);
            let power = b.value(CVTTPS2DQRR, op.a, [power.into()]);
            b.mul(x, power)
        }
        (I32 | I64, ..) => lane_by_lane(b, op),
        _ => return None,
    })
}

/// Shifts every lane by the low quadword of `count`.
fn by_one_count(b: &mut Builder, op: &Op, count: VirtReg) -> VirtReg {
    let opcodes = match op.opcode {
        G_SHL => [PSLLWRR, PSLLDRR, PSLLQRR],
        G_LSHR => [PSRLWRR, PSRLDRR, PSRLQRR],
        _ => [PSRAWRR, PSRADRR, VPSRAQRR_X],
    };
    b.value(
        opcodes[op.a.lane_bits().ilog2() as usize - 4],
        op.a,
        [op.inputs[0].into(), count.into()],
    )
}

/// Shifts pairs of bytes, and clears the bits that crossed from one into the other.
fn bytes_as_words(b: &mut Builder, op: &Op, count: VirtReg) -> VirtReg {
    let ty = filling(op.a, I16);
    let (words, wide_count, ones) =
        (b.bitcast(ty, op.inputs[0]), b.zext(I16, count), b.constant(I8, -1));
    let wide_count = b.splat(ty, wide_count);
    let shifted = b.binary(op.opcode, words, wide_count);
    let (bytes, kept) = (b.bitcast(op.a, shifted), b.binary(op.opcode, ones, count));
    let kept = b.splat(op.a, kept);
    b.and(bytes, kept)
}

fn in_wider_lanes(b: &mut Builder, op: &Op, lane: Type) -> VirtReg {
    let wide = op.a.with_element(lane);
    let (x, count) = (
        b.cast(if op.opcode == G_ASHR { G_SEXT } else { G_ZEXT }, wide, op.inputs[0]),
        b.zext(wide, op.inputs[1]),
    );
    let shifted = b.binary(op.opcode, x, count);
    b.trunc(op.a, shifted)
}

/// Shifts the whole vector by each lane's count, and takes that lane from each result.
fn lane_by_lane(b: &mut Builder, op: &Op) -> VirtReg {
    let (counts, zero) = (op.inputs[1], b.constant(op.a, 0));
    if op.a.element() == I64 {
        let second = b.permute(counts, [1, -1]);
        let [low, high] = [counts, second].map(|count| by_one_count(b, op, count));
        return b.shuffle(low, high, [0, 3]);
    }
    let [low, high] = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|mask| {
        let first = b.shuffle(counts, zero, mask);
        let second = b.permute(first, [2, 3, -1, -1]);
        let [x, y] = [first, second].map(|count| by_one_count(b, op, count));
        b.shuffle(x, y, [mask[0], -1, mask[2] + 4, -1])
    });
    b.shuffle(low, high, [0, 2, 4, 6])
}
