//! Moving single lanes between vectors, scalars and memory.

use lanewright_arm_family::neon::lanes::lane;
use lanewright_arm_family::neon::{arranged, filling};
use lanewright_arm_family::sibling;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{COPY, G_EXTRACT_VECTOR_ELT};
use lanewright_mir::{InstId, Operand, Type};

use super::{half, vector_constant};
use crate::inst::*;
use crate::neon::{LOWER, UPPER, for_lanes, is_full, lane_in_half};

/// The half and the lane in it that `extraction` reads.
fn source(s: &Selector, extraction: InstId) -> [Operand; 3] {
    let vector = s.operand(extraction, 1);
    let [whole, which, lane] = lane_in_half(vector, s.type_of(vector), lane(s, extraction));
    let [whole, which] = if is_full(&s.b, vector) { [whole, which] } else { half(s, vector) };
    [whole, which, lane]
}

/// The same for the extraction that gives `scalar`, if that can be folded.
fn in_vector(s: &Selector, scalar: Operand) -> Option<[Operand; 3]> {
    Some(source(s, s.foldable(scalar.virt(), G_EXTRACT_VECTOR_ELT)?))
}

/// Defines the q register `result` from two values of 64 bits.
fn join(s: &mut Selector, result: Operand, lower: Operand, upper: Operand) {
    let [upper, which] = half(s, upper);
    let started = match half(s, lower) {
        [whole, LOWER] if is_full(&s.b, whole) => whole,
        _ => s.b.value(COPY, s.type_of(result), [lower]).into(),
    };
    s.emit(SET_HALF, &[result, started, UPPER, upper, which]);
}

pub(crate) fn join_halves(s: &mut Selector, root: InstId) -> bool {
    let [result, lower, upper] = [0, 1, 2].map(|at| s.operand(root, at));
    if s.b.is_undefined(upper.virt()) {
        s.copy_to_result(root, lower);
    } else {
        join(s, result, lower, upper);
    }
    true
}

pub(crate) fn splat(s: &mut Selector, root: InstId) -> bool {
    let (result, scalar) = (s.operand(root, 0), s.operand(root, 1));
    let (ty, is_full) = (s.type_of(result), is_full(&s.b, result));
    if s.b.is_literal(scalar.virt()) {
        return vector_constant(s, root);
    } else if ty.lane_bits() == 64 {
        join(s, result, scalar, scalar);
    } else if let Some(load) = s.fold_plain_load(scalar.virt()) {
        let first = if is_full { VLD1_DUP_16B } else { VLD1_DUP_8B };
        s.emit(for_lanes(first, ty), &[result, s.operand(load, 1)]);
    } else if let Some([vector, which, from]) = in_vector(s, scalar) {
        s.emit(arranged(VDUP_LANE_8B, ty), &[result, vector, which, from]);
    } else if ty.is_float() {
        s.emit(sibling(VDUP_FLOAT_2S, is_full.into()), &[result, scalar]);
    } else {
        s.emit(arranged(VDUP_8B, ty), &[result, scalar]);
    }
    true
}

pub(crate) fn insert(s: &mut Selector, root: InstId) -> bool {
    let ([result, vector, scalar], lane) = ([0, 1, 2].map(|at| s.operand(root, at)), lane(s, root));
    let ty = s.type_of(scalar);
    let [_, which, to] = lane_in_half(vector, ty, lane);
    if ty == Type::F64 && lane == 0 && s.b.is_undefined(vector.virt()) {
        s.copy_to_result(root, scalar);
    } else if ty == Type::F64 {
        s.emit(SET_HALF, &[result, vector, which, scalar, LOWER]);
    } else if let Some(load) = s.fold_plain_load(scalar.virt()) {
        s.emit(for_lanes(VLD1_LANE_B, ty), &[result, vector, which, to, s.operand(load, 1)]);
    } else if ty == Type::F32 {
        s.emit(SET_SINGLE, &[result, vector, Operand::imm(lane), scalar]);
    } else {
        s.emit(for_lanes(SET_LANE_B, ty), &[result, vector, which, to, scalar]);
    }
    true
}

pub(crate) fn extract(s: &mut Selector, root: InstId) -> bool {
    let (result, [vector, which, from]) = (s.operand(root, 0), source(s, root));
    match s.type_of(result) {
        Type::F64 if which == LOWER => s.copy_to_result(root, vector),
        Type::F64 => s.emit(GET_HALF, &[result, vector, which]),
        Type::F32 => {
            let single = Operand::imm(2 * which.small_imm() + from.small_imm());
            s.emit(GET_SINGLE, &[result, vector, single]);
        }
        ty => s.emit(for_lanes(GET_LANE_B, ty), &[result, vector, which, from]),
    }
    true
}

#[inline]
pub(crate) fn stores_lane(s: &Selector, root: InstId) -> bool {
    s.foldable(s.operand(root, 0).virt(), G_EXTRACT_VECTOR_ELT).is_some()
        && s.b.function.insts[root].memory.is_plain()
}

pub(crate) fn store_lane(s: &mut Selector, root: InstId) -> bool {
    let (scalar, pointer) = (s.operand(root, 0), s.operand(root, 1));
    let Some([vector, which, from]) = in_vector(s, scalar) else { return false };
    s.emit(for_lanes(VST1_LANE_B, s.type_of(scalar)), &[vector, which, from, pointer]);
    true
}

/// Each lane keeps only its own bit, and neighbours are summed until a lane has eight bits or all.
pub(crate) fn lane_bits(s: &mut Selector, root: InstId) -> bool {
    let (result, mut mask, b) = (s.operand(root, 0), s.operand(root, 1).virt(), &mut s.b);
    if b.type_of(mask).lane_bits() == 64 {
        mask = b.trunc(Type::I32.times(2), mask);
    }
    let ty = b.type_of(mask);
    let weights = b.build_lanes(ty.count().min, |b, lane| b.single_bit(ty.element(), lane % 8));
    let mut bits = b.and(mask, weights).into();
    for _ in 0..ty.count().min.min(8).ilog2() {
        let second = if is_full(b, bits) { UPPER } else { LOWER };
        bits =
            b.value(for_lanes(VPADD_8B, ty), filling(64, ty), [bits, LOWER, bits, second]).into();
    }
    s.emit(GET_LANE_S, &[result, bits, LOWER, Operand::imm(0)]);
    true
}
