//! Moving single lanes between vectors, scalars and memory.

use lanewright_arm_family::neon::lanes;
use lanewright_arm_family::{lane_scale, sibling};
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::G_EXTRACT_VECTOR_ELT;
use lanewright_mir::{InstId, Operand, Type};

use super::vector_constant;
use crate::inst;
use crate::neon::{arranged, filling};
use crate::select::address;

const FIRST: Operand = Operand::imm(0);

fn lane(s: &Selector, inst: InstId) -> Operand {
    Operand::imm(lanes::lane(s, inst))
}

/// A vector register that has `scalar`, and the lane in which.
fn in_vector(s: &Selector, scalar: Operand) -> Option<[Operand; 2]> {
    match s.foldable(scalar.virt(), G_EXTRACT_VECTOR_ELT) {
        Some(inst) if is_fixed(s, inst) => Some([s.operand(inst, 1), lane(s, inst)]),
        _ => s.type_of(scalar).is_float().then_some([scalar, FIRST]),
    }
}

fn is_fixed(s: &Selector, extraction: InstId) -> bool {
    !s.type_of(s.operand(extraction, 1)).is_scalable()
}

pub(crate) fn splat(s: &mut Selector, root: InstId) -> bool {
    let (result, scalar) = (s.operand(root, 0), s.operand(root, 1));
    let ty = s.type_of(result);
    if s.b.is_literal(scalar.virt()) {
        return vector_constant(s, root);
    } else if let Some(load) = s.fold_plain_load(scalar.virt()) {
        s.emit(arranged(inst::LD1R_8B, ty), &[result, s.operand(load, 1)]);
    } else if let Some([source, from]) = in_vector(s, scalar) {
        s.emit(arranged(inst::DUP_LANE_8B, ty), &[result, source, from]);
    } else {
        s.emit(arranged(inst::DUP_8B, ty), &[result, scalar]);
    }
    true
}

pub(crate) fn insert(s: &mut Selector, root: InstId) -> bool {
    let ([result, vector, scalar], to) = ([0, 1, 2].map(|at| s.operand(root, at)), lane(s, root));
    let scale = lane_scale(s.type_of(scalar));
    let starts = to == FIRST && s.b.is_undefined(vector.virt());
    match (s.fold_plain_load(scalar.virt()), in_vector(s, scalar), starts) {
        (Some(load), _, true) => {
            let Some([base, offset, index]) = address(s, load, s.operand(load, 1).virt()) else {
                return false;
            };
            s.emit(sibling(inst::LDR_B, scale), &[result, base, offset, index]);
        }
        (Some(load), _, false) => {
            s.emit(sibling(inst::LD1_LANE_B, scale), &[result, vector, to, s.operand(load, 1)]);
        }
        (_, Some([source, FIRST]), true) => s.copy_to_result(root, source),
        (_, Some([source, from]), _) => {
            s.emit(sibling(inst::INS_LANE_B, scale), &[result, vector, to, source, from]);
        }
        (_, None, true) => s.emit(inst::FMOV_D_X, &[result, scalar]),
        (_, None, false) => s.emit(sibling(inst::INS_B, scale), &[result, vector, to, scalar]),
    }
    true
}

pub(crate) fn extract(s: &mut Selector, root: InstId) -> bool {
    let (result, vector, from) = (s.operand(root, 0), s.operand(root, 1), lane(s, root));
    match s.type_of(result) {
        ty if !ty.is_float() => {
            s.emit(sibling(inst::UMOV_B, lane_scale(ty)), &[result, vector, from])
        }
        _ if from == FIRST => s.copy_to_result(root, vector),
        ty => s.emit(sibling(inst::LANE_B, lane_scale(ty)), &[result, vector, from]),
    }
    true
}

#[inline]
pub(crate) fn stores_lane(s: &Selector, root: InstId) -> bool {
    s.foldable(s.operand(root, 0).virt(), G_EXTRACT_VECTOR_ELT)
        .is_some_and(|inst| is_fixed(s, inst))
        && s.b.function.insts[root].memory.is_plain()
}

pub(crate) fn store_lane(s: &mut Selector, root: InstId) -> bool {
    let (scalar, pointer) = (s.operand(root, 0), s.operand(root, 1));
    let scale = lane_scale(s.type_of(scalar));
    let Some([vector, from]) = in_vector(s, scalar) else { return false };
    if from != FIRST {
        s.emit(sibling(inst::ST1_LANE_B, scale), &[vector, from, pointer]);
        return true;
    }
    let Some([base, offset, index]) = address(s, root, pointer.virt()) else { return false };
    s.emit(sibling(inst::STR_B, scale), &[base, offset, index, vector]);
    true
}

/// Each lane keeps only its own bit, and the lanes are summed. Sixteen bytes have too many bits
/// for that, so their halves are first interleaved into eight halfwords.
pub(crate) fn lane_bits(s: &mut Selector, root: InstId) -> bool {
    let (result, mask) = (s.operand(root, 0), s.operand(root, 1).virt());
    let (mut ty, b) = (s.b.type_of(mask), &mut s.b);
    let weights = b.build_lanes(ty.count().min, |b, lane| b.single_bit(ty.element(), lane % 8));
    let mut bits = b.and(mask, weights).into();
    if ty.count().min == 16 {
        let upper = b.value(inst::LANE_D, ty, [bits, Operand::imm(1)]);
        ty = filling(128, Type::I16);
        bits = b.value(inst::ZIP1_16B, ty, [bits, upper.into()]).into();
    }
    let sum = match ty.count().min {
        2 => b.value(arranged(inst::ADDP_8B, ty), ty, [bits, bits]),
        _ if ty.lane_bits() == 32 => b.value(inst::ADDV_4S, ty, [bits]),
        _ => b.value(arranged(inst::ADDV_8B, ty), ty, [bits]),
    };
    s.emit(inst::FMOV_W_S, &[result, sum.into()]);
    true
}
