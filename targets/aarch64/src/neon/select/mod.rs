//! The extractors, guards and functions that `select/neon.rules` names.

mod constant;
mod lanes;
mod widening;

pub(crate) use constant::vector_constant;
pub(crate) use lanes::{extract, insert, lane_bits, splat, store_lane, stores_lane};
pub(crate) use lanewright_arm_family::neon::widening::{distance, optimizes, shifts_within_half};
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{G_FADD, G_SPLAT_VECTOR};
use lanewright_mir::{InstId, Operand, VirtReg};
pub(crate) use widening::{lengthen, widening};

use super::{arranged, arranged_from_halves};
use crate::inst;

pub(crate) fn one_lane(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 2]> {
    let (ty, inst) = (s.b.type_of(value), s.nearby_definition(value)?);
    match s.opcode(inst) {
        G_SPLAT_VECTOR if ty.is_float() && !s.b.floats(value) => {
            Some([s.operand(inst, 1), Operand::imm(0)])
        }
        opcode if opcode == arranged(inst::DUP_LANE_8B, ty) => {
            Some([1, 2].map(|at| s.operand(inst, at)))
        }
        _ => None,
    }
}

/// The vectors whose even and odd lanes `root` adds.
fn paired(s: &Selector, root: InstId) -> Option<[Operand; 2]> {
    let ty = s.type_of(s.operand(root, 0));
    let [x, y] = [1, 2].map(|at| s.sole_definition(s.operand(root, at).virt()));
    let [(first, these), (second, those)] =
        [x?, y?].map(|inst| (s.opcode(inst), s.b.function.operands_of(inst)));
    let [even, odd] = [inst::UZP1_8B, inst::UZP2_8B].map(|row| arranged(row, ty));
    let are_halves = [first, second] == [even, odd] || [first, second] == [odd, even];
    (are_halves && these[1..] == those[1..]).then(|| [these[1], these[2]])
}

pub(crate) fn adds_pairs(s: &Selector, root: InstId) -> bool {
    paired(s, root).is_some()
}

pub(crate) fn pairwise(s: &mut Selector, root: InstId) -> bool {
    let (result, Some([x, y])) = (s.operand(root, 0), paired(s, root)) else { return false };
    let row = match (s.opcode(root), s.type_of(result)) {
        (G_FADD, ty) => arranged_from_halves(inst::FADDP_4H, ty),
        (_, ty) => arranged(inst::ADDP_8B, ty),
    };
    s.emit(row, &[result, x, y]);
    true
}
