//! Operations that make or move lanes.

use lanewright_arm_family::float_immediate;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand, Type, VirtReg};

use super::convert::uncast;
use super::counts::linear;
use super::{copy, folded, repeated_bitmask};
use crate::inst::*;
use crate::reg::XZR;
use crate::sve::{below, from_bytes, from_halves, from_words, is_mask};

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    s.by_caller();
    let (result, ty) = (operands[0], s.type_of(operands[0]));
    let sized = |data, mask| from_bytes(if is_mask(ty) { mask } else { data }).for_containers(ty);
    match (opcode, &operands[1..]) {
        (G_BITCAST | G_RESIZE_VECTOR, &[x]) => copy(s, result, x),
        (G_STEP_VECTOR, []) => s.emit(from_bytes(Z_STEPS_B).for_containers(ty), &[result]),
        (G_SPLAT_VECTOR, &[scalar]) if is_mask(ty) => splat_truth(s, result, scalar.virt()),
        (G_SPLAT_VECTOR, &[scalar]) => splat(s, result, scalar),
        (G_LANE_MASK, &[base, end]) => lane_mask(s, result, base, end),
        (G_REVERSE, &[x]) => s.emit(sized(Z_REV_B, P_REV_B), &[result, x]),
        (G_MERGE_VALUES, &[low, high]) => {
            s.emit(sized(Z_UZP1_B, P_UZP1_B), &[result, uncast(s, low), uncast(s, high)]);
        }
        (G_UNMERGE_VALUES, &[high, whole]) => {
            let rows = match is_mask(ty) {
                true => [P_UNPKLO, P_UNPKHI],
                false => [Z_UUNPKLO_H, Z_UUNPKHI_H].map(|row| from_halves(row).for_containers(ty)),
            };
            for (row, half) in rows.into_iter().zip([result, high]) {
                if s.is_needed(half.virt()) {
                    s.emit(row, &[half, whole]);
                }
            }
        }
        (G_EXTRACT_VECTOR_ELT, &[vector, index]) => extract(s, result, vector, index),
        (G_COMPRESS, &[x, mask]) => {
            s.emit(from_words(Z_COMPACT_S).for_containers(ty), &[result, mask, x]);
        }
        (G_SLIDE_DOWN, &[x, distance]) => {
            let kept = from_lane(s, ty, distance);
            splice(s, result, kept, [x, x]);
        }
        (G_SLIDE_UP, &[x, part, start, end]) => slide_up(s, result, [x, part], [start, end]),
        (G_SDOT | G_UDOT, &[sum, x, y]) => {
            let rows = from_words(if opcode == G_SDOT { Z_SDOT_S } else { Z_UDOT_S });
            s.emit(rows.for_elements(ty), &[result, sum, x, y]);
        }
        _ => return None,
    }
    Some(())
}

fn or_zero(s: &Selector, value: Operand) -> Operand {
    if s.is_number(value, 0) { XZR.into() } else { value }
}

fn lane_mask(s: &mut Selector, result: Operand, base: Operand, end: Operand) {
    let ty = s.type_of(result);
    // The patterns 1 to 8 stand for that many lanes and 9 for sixteen, if there are as many.
    let pattern = match s.b.uniform_value(end.virt()) {
        Some(count) if !s.is_number(base, 0) || count > ty.count().min.into() => None,
        Some(count @ (1..=8 | 16)) => Some(Operand::imm(count.min(9) as i32)),
        _ => None,
    };
    match pattern {
        Some(pattern) => s.emit(from_bytes(P_FIRST_B).for_containers(ty), &[result, pattern]),
        None => {
            let row = from_bytes(P_WHILELO_B).for_containers(ty);
            s.emit(row, &[result, or_zero(s, base), or_zero(s, end)]);
        }
    }
}

fn splat_truth(s: &mut Selector, result: Operand, truth: VirtReg) {
    let ty = s.type_of(result);
    match s.b.uniform_value(truth) {
        Some(-1) => s.emit(from_bytes(P_TRUE_B).for_containers(ty), &[result]),
        _ if s.b.is_literal(truth) => s.emit(P_FALSE, &[result]),
        _ => {
            let end = s.b.sext(Type::I64, truth);
            s.emit(from_bytes(P_WHILELO_B).for_containers(ty), &[result, XZR.into(), end.into()]);
        }
    }
}

/// Filling every element of a register also fills the first of every container.
fn splat(s: &mut Selector, result: Operand, scalar: Operand) {
    let ty = s.type_of(scalar);
    let Some(bits) = s.b.bits_of(scalar.virt()).map(|bits| bits.word(0)) else {
        let rows = if ty.is_float() { from_halves(Z_DUPV_H) } else { from_bytes(Z_DUP_B) };
        return s.emit(rows.for_elements(ty), &[result, scalar]);
    };
    let unsigned = bits & u64::MAX >> (64 - ty.lane_bits());
    if let Ok(small) = i8::try_from(bits as i64) {
        s.emit(from_bytes(Z_DUPI_B).for_elements(ty), &[result, Operand::imm(small.into())]);
    } else if let Some(small) = float_immediate(unsigned, ty) {
        s.emit(from_halves(Z_FDUP_H).for_elements(ty), &[result, small]);
    } else if let Some(mask) = repeated_bitmask(bits as i64, ty) {
        s.emit(Z_DUPM, &[result, mask]);
    } else {
        let number = s.b.constant(ty.as_int(), bits as i64);
        s.emit(from_bytes(Z_DUP_B).for_elements(ty), &[result, number.into()]);
    }
}

fn extract(s: &mut Selector, result: Operand, vector: Operand, index: Operand) {
    let ty = s.type_of(vector);
    match (s.is_number(index, 0), ty.is_float()) {
        (true, true) => copy(s, result, vector),
        (true, false) => s.emit(FMOV_X_D, &[result, vector]),
        (false, is_float) => {
            let (row, mask) =
                (from_bytes(P_WHILELS_B).for_containers(ty), ty.with_element(Type::I1));
            let up_to = s.b.value(row, mask, [XZR.into(), index]);
            let rows = from_bytes(if is_float { Z_LASTBV_B } else { Z_LASTB_B });
            s.emit(rows.for_containers(ty), &[result, up_to.into(), vector]);
        }
    }
}

/// The lanes of `ty` from `start` on.
fn from_lane(s: &mut Selector, ty: Type, start: Operand) -> VirtReg {
    let (factor, offset) = linear(s, start.virt()).unwrap_or((0, 0));
    if factor == ty.count().min.into() && offset < 0 {
        let count = s.b.index(offset.wrapping_neg());
        let first = s.b.index(0);
        let first = s.b.lane_mask(ty, first, count);
        return s.b.unary(G_REVERSE, first);
    }
    let before = below(&mut s.b, ty, start.virt());
    s.b.not(before)
}

/// The lanes of `x` that are `kept`, followed by those of `y`.
fn splice(s: &mut Selector, result: Operand, kept: VirtReg, [x, y]: [Operand; 2]) {
    let row = from_bytes(Z_SPLICE_B).for_containers(s.type_of(result));
    s.emit(row, &[result, x, kept.into(), y]);
}

fn slide_up(
    s: &mut Selector,
    result: Operand,
    [x, part]: [Operand; 2],
    [start, end]: [Operand; 2],
) {
    let ty = s.type_of(result);
    if !s.b.is_whole_length(end.virt()) {
        let (whole, inside) = (s.b.whole_length(), below(&mut s.b, ty, end.virt()));
        let moved = s.b.slide_up(x.virt(), part.virt(), [start.virt(), whole]);
        let row = from_bytes(Z_SEL_B).for_containers(ty);
        return s.emit(row, &[result, inside.into(), moved.into(), x]);
    }
    // If `x` was slid down to end just where `part` starts, one instruction does both.
    if let Some([source, distance]) = folded(s, x, G_SLIDE_DOWN)
        && let (Some(down), Some(up)) = (linear(s, distance.virt()), linear(s, start.virt()))
        && (down.0.wrapping_add(up.0), down.1.wrapping_add(up.1)) == (ty.count().min.into(), 0)
    {
        let kept = from_lane(s, ty, distance);
        return splice(s, result, kept, [source, part]);
    }
    let kept = below(&mut s.b, ty, start.virt());
    splice(s, result, kept, [x, part]);
}
