//! Shuffles of one register from two: one instruction if any fits, and otherwise a table look-up.

use lanewright_arm_family::neon::shuffle::{self, Shuffle, Way};
use lanewright_arm_family::neon::{Rows, arranged, bytes_of, filling};
use lanewright_arm_family::{lane_scale, sibling};
use lanewright_isel::{Builder, Op};
use lanewright_mir::{Operand, VirtReg};

use super::ROWS;
use crate::class;
use crate::inst::*;

pub(super) fn lower(b: &mut Builder, op: &Op) -> VirtReg {
    let ways: [Way; 7] = [
        Shuffle::unchanged,
        duplicate,
        permutation,
        Shuffle::reversal,
        Shuffle::window,
        one_lane,
        Shuffle::whole_reversal,
    ];
    shuffle::lower(b, op, &ROWS, &ways, by_table)
}

fn duplicate(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let (source, lane) = shuffle.repeated_lane()?;
    Some(b.value(arranged(DUP_LANE_8B, shuffle.lanes()), shuffle.ty, [source, Operand::imm(lane)]))
}

fn permutation(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let (kind, result, sources) = shuffle.permutation()?;
    let row = [[UZP1_8B, UZP2_8B], [ZIP1_8B, ZIP2_8B], [TRN1_8B, TRN2_8B]][kind as usize][result];
    Some(b.value(arranged(row, shuffle.lanes()), shuffle.ty, sources))
}

fn one_lane(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let [(kept, to), (source, from)] = shuffle.replaced_lane()?;
    let row = sibling(INS_LANE_B, lane_scale(shuffle.lanes()));
    Some(b.value(row, shuffle.ty, [kept, Operand::imm(to), source, Operand::imm(from)]))
}

fn by_table(shuffle: &Shuffle, b: &mut Builder) -> VirtReg {
    let (ty, [x, y], indices) = (shuffle.ty, shuffle.sources, shuffle.byte_indices(b));
    let table = match ty.min_bits() {
        _ if x == y => x,
        64 => b.value(ZIP1_2D, filling(128, ty), [x.into(), y.into()]),
        _ => {
            let (result, [x, y]) = (b.register(ty), [x, y].map(Operand::from));
            let [x, y] = [x, y].map(|source| source.member_of(class::PAIRS));
            b.emit(TBL2_16B, &[Operand::def(result), x, y, indices.into()]);
            return result;
        }
    };
    b.value(arranged(TBL_8B, bytes_of(ty)), ty, [table.into(), indices.into()])
}
