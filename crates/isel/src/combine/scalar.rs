//! Rewrites of scalar comparisons and truths into the forms that targets look for.

use lanewright_mir::{IntPredicate, Type, VirtReg};

use crate::{Builder, Op};

/// A bound next to zero becomes zero, against which every target compares best.
pub(super) fn comparison(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use IntPredicate::*;
    let [x, y] = op.take();
    let predicate = match (op.operands[1].int_predicate(), b.function.constant_value(y)?) {
        _ if op.b.lane_bits() == 1 => return None,
        (Sgt, -1) => Sge,
        (Slt, 1) => Sle,
        (Ult, 1) => Eq,
        _ => return None,
    };
    Some(b.icmp(predicate, x, 0))
}

/// The IR spells `&&` and `||` as selections to stop poison, which in a register is just some bit.
pub(super) fn junction(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [truth, x, y] = op.take();
    match [x, y].map(|it| b.uniform_value(it)) {
        _ if op.a != Type::I1 => None,
        [_, Some(0)] => Some(b.and(truth, x)),
        [Some(-1), _] => Some(b.or(truth, y)),
        _ => None,
    }
}
