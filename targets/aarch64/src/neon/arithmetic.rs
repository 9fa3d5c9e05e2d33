//! Integer operations that Advanced SIMD has only for narrower lanes.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use super::{arranged, bytes_of, filling, with_lane_bits};
use crate::inst;

/// The two crossed products of the halves, summed and moved up, plus the product of the low ones.
pub(super) fn multiply_doublewords(b: &mut Builder, op: &Op) -> VirtReg {
    let ([x, y], words) = (op.take(), Type::I32.times(4));
    let swapped = b.value(inst::REV64_4S, words, [y.into()]);
    let crossed = b.value(inst::MUL_4S, words, [x.into(), swapped.into()]);
    let sums = b.value(inst::UADDLP_4S, op.a, [crossed.into()]);
    let high = b.shl(sums, 32);
    let [x, y] = [x, y].map(|factor| b.trunc(words.halved(), factor));
    b.value(inst::UMLAL_2S, op.a, [high.into(), x.into(), y.into()])
}

/// The odd lanes of the full products.
pub(super) fn high_product(b: &mut Builder, op: &Op) -> VirtReg {
    let (extension, multiplication) =
        if op.opcode == G_SMULH { (G_SEXT, G_SMUL_HALVES) } else { (G_ZEXT, G_UMUL_HALVES) };
    let (wide, count) = (with_lane_bits(op.a, 2 * op.a.lane_bits()), op.a.count().min);
    let [x, y] = op.take().map(|factor| b.cast(extension, wide, factor));
    let products = b.binary(multiplication, x, y);
    let halves = b.bitcast(op.a.element().times(2 * count), products);
    b.permute(halves, (0..count as i32).map(|lane| 2 * lane + 1))
}

/// Counts in each byte, and sums neighbours until the lanes are wide enough.
pub(super) fn count_bits(b: &mut Builder, op: &Op) -> VirtReg {
    let mut ty = bytes_of(op.a);
    let mut counts = b.value(arranged(inst::CNT_8B, ty), ty, [op.inputs[0].into()]);
    while ty != op.a {
        let row = arranged(inst::UADDLP_8B, ty);
        ty = filling(ty.min_bits(), Type::int(2 * ty.lane_bits()));
        counts = b.value(row, ty, [counts.into()]);
    }
    counts
}
