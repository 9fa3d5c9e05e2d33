//! Vector products, bit counts and byte swaps for which there is no single instruction.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use super::{I8, I16, I32, I64, filling};
use crate::feature::SSE4_1;
use crate::inst::*;

/// The full products of the even doublewords, and those of the odd ones.
fn products(b: &mut Builder, opcode: Opcode, inputs: [VirtReg; 2]) -> [VirtReg; 2] {
    let ty = b.type_of(inputs[0]);
    let odd = inputs.map(|value| match b.uniform_value(value) {
        Some(_) => value,
        None => b.permute(value, (0..ty.count().min as i32).map(|lane| lane | 1)),
    });
    [inputs, odd].map(|[x, y]| b.value(opcode, ty, [x.into(), y.into()]))
}

pub(super) fn multiply(b: &mut Builder, op: &Op) -> VirtReg {
    if op.a.element() == I32 {
        let [even, odd] = products(b, PMULUDQRR, op.take());
        return b.shuffle(even, odd, [0, 4, 2, 6]);
    }
    if op.a.element() == I8 {
        // The low byte of a product of words is that of their low bytes, and likewise one byte up.
        let [x, y] = op.take().map(|factor| b.bitcast(filling(op.a, I16), factor));
        let (even, x_odd, y_odd) = (b.mul(x, y), b.lshr(x, 8), b.and(y, 0xff00));
        let (even, odd) = (b.and(even, 0xff), b.mul(x_odd, y_odd));
        let both = b.or(even, odd);
        return b.bitcast(op.a, both);
    }
    let [x, y] = op.take();
    let (x_high, y_high) = (b.lshr(x, 32), b.lshr(y, 32));
    let [low, first, second] = [(x, y), (x_high, y), (x, y_high)]
        .map(|(x, y)| b.value(PMULUDQRR, op.a, [x.into(), y.into()]));
    let is_short = b.uniform_value(y).is_some_and(|factor| factor >> 32 == 0);
    let crossed = if is_short { first } else { b.add(first, second) };
    let crossed = b.shl(crossed, 32);
    b.add(low, crossed)
}

/// Doublewords from factors of 16 bits, for SSE2, which has no `pmulld`.
pub(super) fn multiply_halves(b: &mut Builder, op: &Op) -> VirtReg {
    let [x, y] = op.take();
    if op.opcode == G_SMUL_HALVES {
        // The instruction adds the product of the upper halves, so one of those must be zero.
        let y = b.and(y, 0xffff);
        return b.value(PMADDWDRR, op.a, [x.into(), y.into()]);
    }
    let [x, y] = [x, y].map(|factor| b.bitcast(filling(op.a, I16), factor));
    let [low, high] = [G_MUL, G_UMULH].map(|opcode| {
        let words = b.binary(opcode, x, y);
        b.bitcast(op.a, words)
    });
    let high = b.shl(high, 16);
    b.or(high, low)
}

/// The high halves of the products of doublewords.
pub(super) fn high_product(b: &mut Builder, op: &Op) -> VirtReg {
    let ([x, y], count) = (op.take(), op.a.count().min as i32);
    let signed = op.opcode == G_SMULH && b.has(SSE4_1);
    let [even, odd] = products(b, if signed { PMULDQRR } else { PMULUDQRR }, [x, y]);
    let even = b.bitcast(filling(op.a, I64), even);
    let even = b.lshr(even, 32);
    let even = b.bitcast(op.a, even);
    let high = b.shuffle(even, odd, (0..count).map(|lane| lane + lane % 2 * count));
    if signed || op.opcode == G_UMULH {
        return high;
    }
    [(x, y), (y, x)].into_iter().fold(high, |high, (factor, other)| {
        let sign = b.sign_fill(factor);
        let excess = b.and(sign, other);
        b.sub(high, excess)
    })
}

/// Looks up the count of each four bits, and adds those of a lane.
pub(super) fn count_bits(b: &mut Builder, op: &Op) -> VirtReg {
    let ty = filling(op.a, I8);
    let bytes = b.bitcast(ty, op.inputs[0]);
    let table =
        b.build_lanes(ty.count().min, |b, lane| b.constant(I8, (lane % 16).count_ones().into()));
    let [low, high] = [b.and(bytes, 15), b.lshr(bytes, 4)]
        .map(|nibbles| b.value(PSHUFBRR, ty, [table.into(), nibbles.into()]));
    let counts = b.add(low, high);
    let mut sum = |row, counts: VirtReg, other: Type, factor| {
        let other = b.constant(filling(op.a, other), factor);
        b.value(row, op.a, [counts.into(), other.into()])
    };
    match op.a.lane_bits() {
        8 => counts,
        16 => sum(PMADDUBSWRR, counts, I8, 1),
        32 => {
            let words = sum(PMADDUBSWRR, counts, I8, 1);
            sum(PMADDWDRR, words, I16, 1)
        }
        _ => sum(PSADBWRR, counts, I8, 0),
    }
}

pub(super) fn swap_bytes(b: &mut Builder, op: &Op) -> VirtReg {
    let (ty, last) = (filling(op.a, I8), op.a.lane_bits() as i32 / 8 - 1);
    let bytes = b.bitcast(ty, op.inputs[0]);
    let swapped = b.permute(bytes, (0..ty.count().min as i32).map(|byte| byte ^ last));
    b.bitcast(op.a, swapped)
}
