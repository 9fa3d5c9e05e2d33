//! Integer operations that Advanced SIMD has only for narrower lanes.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use super::{Rows, arranged, bytes_of, filling, with_lane_bits};

/// A product of 64-bit lanes as a term and two factors of 32 bits, to be multiplied and added to it:
/// the two crossed products of the halves, summed and moved up, and then the low halves.
pub fn doubleword_product(b: &mut Builder, op: &Op, rows: &Rows) -> [VirtReg; 3] {
    let ([x, y], words) = (op.take(), Type::I32.times(4));
    let swapped = b.value(arranged(rows.reverse[2], words), words, [y.into()]);
    let crossed = b.value(arranged(rows.multiply, words), words, [x.into(), swapped.into()]);
    let sums = b.value(arranged(rows.add_neighbours, words), op.a, [crossed.into()]);
    let high = b.shl(sums, 32);
    let [x, y] = [x, y].map(|factor| b.trunc(words.halved(), factor));
    [high, x, y]
}

/// The odd lanes of the full products.
pub fn high_product(b: &mut Builder, op: &Op) -> VirtReg {
    let (extension, multiplication) =
        if op.opcode == G_SMULH { (G_SEXT, G_SMUL_HALVES) } else { (G_ZEXT, G_UMUL_HALVES) };
    let (wide, count) = (with_lane_bits(op.a, 2 * op.a.lane_bits()), op.a.count().min);
    let [x, y] = op.take().map(|factor| b.cast(extension, wide, factor));
    let products = b.binary(multiplication, x, y);
    let halves = b.bitcast(op.a.element().times(2 * count), products);
    b.permute(halves, (0..count as i32).map(|lane| 2 * lane + 1))
}

/// Counts in each byte, and sums neighbours until the lanes are wide enough.
pub fn count_bits(b: &mut Builder, op: &Op, rows: &Rows) -> VirtReg {
    let mut ty = bytes_of(op.a);
    let mut counts = b.value(arranged(rows.count_bits, ty), ty, [op.inputs[0].into()]);
    while ty != op.a {
        let row = arranged(rows.add_neighbours, ty);
        ty = filling(ty.min_bits(), Type::int(2 * ty.lane_bits()));
        counts = b.value(row, ty, [counts.into()]);
    }
    counts
}
