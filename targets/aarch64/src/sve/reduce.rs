//! Reductions, and the counting of a predicate's lanes.

use lanewright_isel::{Active, Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Operand, Type, VirtReg};

use super::{below, container, every_element, from_bytes, from_halves, governing, is_packed};
use crate::inst::*;

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    match (op.opcode, &op.inputs[..]) {
        (G_COUNT_ACTIVE, &[mask, length]) => {
            let all = b.all_lanes(op.b);
            let limit = governing(b, Active { length, ..all });
            Some(count(b, limit, mask))
        }
        (G_FIRST_ACTIVE, &[mask, length]) => {
            let limit = below(b, op.b, length);
            let before = b.value(P_BRKB, op.b, [limit.into(), mask.into()]);
            let (first, end) = (count(b, limit, before), b.counted(length, op.b.count()));
            let is_missing = b.icmp(IntPredicate::Eq, first, end);
            Some(b.select(is_missing, -1, first))
        }
        (opcode, &[start, vector, mask, length]) if opcode.is_reduction() => {
            let reduce = if op.a.is_float() { floats } else { integers };
            reduce(b, op, [start, vector], Active { mask, length })
        }
        _ => None,
    }
}

fn count(b: &mut Builder, limit: VirtReg, mask: VirtReg) -> VirtReg {
    let row = from_bytes(P_COUNT_B).for_containers(b.type_of(mask));
    b.value(row, Type::I64, [limit.into(), mask.into()])
}

fn integers(
    b: &mut Builder,
    op: &Op,
    [start, vector]: [VirtReg; 2],
    active: Active,
) -> Option<VirtReg> {
    let (row, step, extension) = match op.opcode {
        G_REDUCE_ADD => (Z_UADDV_B, G_ADD, G_ANYEXT),
        G_REDUCE_AND => (Z_ANDV_B, G_AND, G_ANYEXT),
        G_REDUCE_OR => (Z_ORV_B, G_OR, G_ANYEXT),
        G_REDUCE_XOR => (Z_EORV_B, G_XOR, G_ANYEXT),
        G_REDUCE_SMIN => (Z_SMINV_B, G_SMIN, G_SEXT),
        G_REDUCE_SMAX => (Z_SMAXV_B, G_SMAX, G_SEXT),
        G_REDUCE_UMIN => (Z_UMINV_B, G_UMIN, G_ZEXT),
        G_REDUCE_UMAX => (Z_UMAXV_B, G_UMAX, G_ZEXT),
        _ => return None,
    };
    // With no lane active the result is neutral only as a whole container.
    let wide = container(op.b);
    let [start, vector] =
        [start, vector].map(|x| b.cast(extension, b.type_of(x).with_element(wide), x));
    let (row, predicate) = (from_bytes(row).for_containers(op.b), governing(b, active));
    let total = b.value(row, Type::F64, [predicate.into(), vector.into()]);
    let total = b.as_int(total);
    let total = b.trunc(wide, total);
    let total = b.binary(step, total, start);
    Some(b.trunc(op.a, total))
}

fn floats(
    b: &mut Builder,
    op: &Op,
    [start, vector]: [VirtReg; 2],
    active: Active,
) -> Option<VirtReg> {
    let mut predicate = governing(b, active);
    // `faddv` takes an inactive lane for plus zero, which would change a sum of minus zeros.
    let is_full = is_packed(op.b) && b.uniform_value(predicate) == Some(-1);
    if !is_packed(op.b) {
        let elements = every_element(b, op.b);
        let operands = [elements, predicate, predicate].map(Operand::from);
        predicate = b.value(P_AND, b.type_of(elements), operands);
    }
    let (row, step) = match op.opcode {
        G_REDUCE_FMIN => (Z_FMINNMV_H, G_FMINNUM),
        G_REDUCE_FMAX => (Z_FMAXNMV_H, G_FMAXNUM),
        G_REDUCE_FADD if is_full => (Z_FADDV_H, G_FADD),
        _ => {
            let operands = [start, predicate, vector].map(Operand::from);
            return Some(b.value(from_halves(Z_FADDA_H).for_elements(op.b), op.a, operands));
        }
    };
    let row = from_halves(row).for_elements(op.b);
    let total = b.value(row, op.a, [predicate.into(), vector.into()]);
    Some(b.binary(step, total, start))
}
