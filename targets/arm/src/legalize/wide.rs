//! Operations on 64 bits for which ARM has something better than the shared expansion.

use lanewright_arm_family::Condition;
use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Operand, VirtReg};

use super::{I32, I64};
use crate::inst;
use crate::operands::{immediate, unshifted};

/// The halves of `x` as registers, and then those of `y` as operands of type `op2`.
fn operands(b: &mut Builder, x: VirtReg, y: VirtReg) -> [Operand; 6] {
    let ([x0, x1], halves, known) = (b.unmerge(x), b.unmerge(y), b.uniform_value(y));
    let [[y0, k0], [y1, k1]] = [0, 1].map(|half| {
        known.and_then(|number| immediate(number >> (32 * half))).unwrap_or(unshifted(halves[half]))
    });
    [x0.into(), x1.into(), y0, k0, y1, k1]
}

/// Appends `row`, which defines the two halves of the result.
fn pair(b: &mut Builder, row: Opcode, uses: &[Operand]) -> [VirtReg; 2] {
    let halves = [I32; 2].map(|ty| b.register(ty));
    b.emit_target(row, &[&halves.map(Operand::from), uses].concat());
    halves
}

pub(super) fn add_or_subtract(b: &mut Builder, op: &Op) -> VirtReg {
    let ([x, mut y], mut adds) = (op.take(), op.opcode == G_ADD);
    if let Some(negative @ ..0) = b.uniform_value(y) {
        (y, adds) = (b.constant(op.a, negative.wrapping_neg()), !adds);
    }
    let uses = operands(b, x, y);
    let [low, high] = pair(b, if adds { inst::ADD_WIDE } else { inst::SUB_WIDE }, &uses);
    b.merge(low, high)
}

pub(super) fn multiply(b: &mut Builder, op: &Op) -> VirtReg {
    let [x, y] = op.take().map(|value| b.unmerge(value));
    let [low, mut high] = pair(b, inst::UMULL, &[x[0].into(), y[0].into()]);
    for (first, second) in [(x[0], y[1]), (x[1], y[0])] {
        let product = b.mul(first, second);
        high = b.add(high, product);
    }
    b.merge(low, high)
}

/// A shift by a register gives zero for any count from 32 to 255, and so for a small negative one.
pub(super) fn shift(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if b.floats(op.inputs[1]) {
        return None;
    }
    let [[low, high], [count, _]] = op.take().map(|value| b.unmerge(value));
    let (is_left, rest, beyond) = (op.opcode == G_SHL, b.sub_from(32, count), b.sub(count, 32));
    let (leaving, entering, [shift, same_way, other_way]) = match is_left {
        true => (low, high, [inst::LSL, inst::ORR_LSL, inst::ORR_LSR]),
        false => (high, low, [inst::LSR, inst::ORR_LSR, inst::ORR_LSL]),
    };
    let [left, mut entered] =
        [leaving, entering].map(|half| b.value(shift, I32, [half.into(), count.into()]));
    for (row, count) in [(other_way, rest), (same_way, beyond)] {
        entered = b.value(row, I32, [entered.into(), leaving.into(), count.into()]);
    }
    Some(if is_left { b.merge(left, entered) } else { b.merge(entered, left) })
}

/// Subtracting with a carry leaves Z wrong, so only "less" and its opposite can be asked.
pub(super) fn compare(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use IntPredicate::*;
    let ([mut x, mut y], mut predicate) = (op.take(), op.operands[1].int_predicate());
    match (predicate, b.uniform_value(y)) {
        (Eq | Ne, _) | (Slt | Sge, Some(0)) | (Sgt | Sle, Some(-1)) => return None,
        (Sgt | Sle | Ugt | Ule, _) => (x, y, predicate) = (y, x, predicate.swapped()),
        _ => {}
    }
    let [x0, x1, y0, k0, y1, k1] = operands(b, x, y);
    Some(b.value(
        inst::SET_IF_WIDE,
        op.a,
        [x0, x1, y0, k0, y1, k1, Condition::of_integers(predicate).into()],
    ))
}

pub(super) fn bitcast(b: &mut Builder, op: &Op) -> VirtReg {
    if op.a != I64 {
        let halves = b.unmerge(op.inputs[0]).map(Operand::from);
        return b.value(inst::VMOV_D_RR, op.a, halves);
    }
    let [low, high] = pair(b, inst::VMOV_RR_D, &[op.inputs[0].into()]);
    b.merge(low, high)
}
