//! Shuffles of one register from two: one instruction if any fits, and otherwise a table look-up.

use lanewright_arm_family::neon::shuffle::{self, Shuffle, Way};
use lanewright_arm_family::neon::{Rows, arranged};
use lanewright_isel::{Builder, Op};
use lanewright_mir::{Operand, Type, VirtReg};

use super::segments::emit_with_members;
use super::{ROWS, for_lanes, lane_in_half};
use crate::inst::*;

pub(super) fn lower(b: &mut Builder, op: &Op) -> VirtReg {
    let ways: [Way; 8] = [
        Shuffle::unchanged,
        duplicate,
        Shuffle::reversal,
        Shuffle::window,
        narrowing,
        permutation,
        one_lane,
        Shuffle::whole_reversal,
    ];
    shuffle::lower(b, op, &ROWS, &ways, by_table)
}

/// The lanes of the mask, unless they are whole d registers.
fn short_lanes(shuffle: &Shuffle) -> Option<Type> {
    Some(shuffle.lanes()).filter(|lanes| lanes.lane_bits() < 64)
}

fn duplicate(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let (lanes, (source, lane)) = short_lanes(shuffle).zip(shuffle.repeated_lane())?;
    Some(b.value(arranged(VDUP_LANE_8B, lanes), shuffle.ty, lane_in_half(source, lanes, lane)))
}

/// Every other lane of one q register, in the lower half. Unzipping would need a copy.
fn narrowing(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let lanes = short_lanes(shuffle).filter(|lanes| lanes.min_bits() > 64)?;
    let picks = |first| shuffle.matching_first(shuffle.count() / 2, |to| 2 * to + first);
    if let Some(source) = picks(0) {
        return Some(b.value(for_lanes(VMOVN_8B, lanes), shuffle.ty, [source]));
    }
    let uses = [picks(1)?, Operand::imm(lanes.lane_bits() as i32)];
    Some(b.value(for_lanes(VSHRN_8B, lanes), shuffle.ty, uses))
}

/// The instruction gives both results, and the legalizer shares it between their shuffles.
fn permutation(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let (lanes, (kind, wanted, [x, y])) = short_lanes(shuffle).zip(shuffle.permutation())?;
    let results = [shuffle.ty; 2].map(|ty| b.register(ty));
    let row = arranged([VUZP_8B, VZIP_8B, VTRN_8B][kind as usize], lanes);
    b.emit_target(row, &[results[0].into(), results[1].into(), x, y]);
    Some(results[wanted])
}

fn one_lane(shuffle: &Shuffle, b: &mut Builder, _: &Rows) -> Option<VirtReg> {
    let lanes = shuffle.lanes();
    let [[kept, half, to], source] =
        shuffle.replaced_lane()?.map(|(vector, lane)| lane_in_half(vector, lanes, lane));
    if lanes.lane_bits() == 64 {
        return Some(b.value(SET_HALF, shuffle.ty, [kept, half, source[0], source[1]]));
    }
    let lane = b.value(for_lanes(GET_LANE_B, lanes), Type::I32, source);
    Some(b.value(for_lanes(SET_LANE_B, lanes), shuffle.ty, [kept, half, to, lane.into()]))
}

fn by_table(shuffle: &Shuffle, b: &mut Builder) -> VirtReg {
    let (indices, result, [x, y]) =
        (shuffle.byte_indices(b), b.register(shuffle.ty), shuffle.sources);
    let rows = if shuffle.ty.min_bits() > 64 { [VTBL1_Q, VTBL2_Q] } else { [VTBL1, VTBL2] };
    if x == y {
        b.emit_target(rows[0], &[result, x, indices].map(Operand::from));
    } else {
        emit_with_members(b, rows[1], &[result, x, y, indices].map(Operand::from), 1..3);
    }
    result
}
