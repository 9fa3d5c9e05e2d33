//! The extractors, guards and functions that `select/neon.rules` names.

mod constant;
mod lanes;
mod widening;

pub(crate) use constant::vector_constant;
pub(crate) use lanes::{extract, insert, join_halves, lane_bits, splat, store_lane, stores_lane};
use lanewright_arm_family::neon::arranged;
pub(crate) use lanewright_arm_family::neon::widening::{distance, optimizes, shifts_within_half};
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{G_BITCAST, G_FADD, G_RESIZE_VECTOR};
use lanewright_mir::{InstId, Operand, VirtReg};
pub(crate) use widening::{multiply_low_words, widening};

use super::{LOWER, for_lanes, is_full};
use crate::inst;

/// Where the 64 bits of `value` can be read without being moved.
fn half(s: &Selector, value: Operand) -> [Operand; 2] {
    let definition = |value: Operand| {
        let inst = s.nearby_definition(value.virt())?;
        Some((s.opcode(inst), s.b.function.operands_of(inst)))
    };
    let uncast = match definition(value) {
        Some((G_BITCAST, &[_, source])) => source,
        _ => value,
    };
    match definition(uncast) {
        Some((inst::GET_HALF, &[_, whole, which])) => [whole, which],
        Some((G_RESIZE_VECTOR, &[_, whole])) => [whole, LOWER],
        _ => [value, LOWER],
    }
}

pub(crate) fn in_place(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 2]> {
    Some(half(s, value.into()))
}

pub(crate) fn one_lane(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 3]> {
    let (row, inst) =
        (arranged(inst::VDUP_LANE_8B, s.b.type_of(value)), s.nearby_definition(value)?);
    (s.opcode(inst) == row).then(|| [1, 2, 3].map(|at| s.operand(inst, at)))
}

/// The vectors whose even and odd lanes `root` adds.
fn paired(s: &Selector, root: InstId) -> Option<[Operand; 2]> {
    let [x, y] = [1, 2].map(|at| s.operand(root, at).virt());
    let (ty, inst) = (s.b.type_of(x), s.nearby_definition(x)?);
    let are_its_results = x != y && s.nearby_definition(y) == Some(inst);
    let unzips = ty.lane_bits() < 64 && s.opcode(inst) == arranged(inst::VUZP_8B, ty);
    (are_its_results && unzips).then(|| [2, 3].map(|at| s.operand(inst, at).virt().into()))
}

pub(crate) fn adds_pairs(s: &Selector, root: InstId) -> bool {
    paired(s, root).is_some()
}

/// Of q registers it would take two instructions and a move, which is no better than unzipping.
pub(crate) fn pairwise(s: &mut Selector, root: InstId) -> bool {
    let (result, Some([x, y])) = (s.operand(root, 0), paired(s, root)) else { return false };
    if is_full(&s.b, result) {
        return false;
    }
    let row = match s.opcode(root) {
        G_FADD => inst::VPADDF_2S,
        _ => for_lanes(inst::VPADD_8B, s.type_of(result)),
    };
    let ([x, of_x], [y, of_y]) = (half(s, x), half(s, y));
    s.emit(row, &[result, x, of_x, y, of_y]);
    true
}
