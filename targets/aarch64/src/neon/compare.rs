//! Comparisons that fill lanes. There are only "equal", "greater" and "greater or equal"; the rest
//! exchange the operands or negate the result, which a selection then absorbs.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::G_AND;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Operand, VirtReg};

use super::{arranged, arranged_from_halves};
use crate::inst::*;

pub(super) fn integers(b: &mut Builder, op: &Op) -> VirtReg {
    use IntPredicate::*;
    let (predicate, [x, y]) = (op.operands[1].int_predicate(), op.take().map(Operand::from));
    let bound = b.uniform_value(y.virt());
    let with_zero = match (predicate, bound) {
        (Eq, Some(0)) => Some(CMEQ_ZERO_8B),
        (Sgt, Some(0)) => Some(CMGT_ZERO_8B),
        (Sge, Some(0)) | (Sgt, Some(-1)) => Some(CMGE_ZERO_8B),
        (Slt, Some(0)) => Some(CMLT_ZERO_8B),
        (Sle, Some(0)) | (Slt, Some(1)) => Some(CMLE_ZERO_8B),
        _ => None,
    };
    if let Some(row) = with_zero {
        return b.value(arranged(row, op.a), op.a, [x]);
    }
    let (row, operands) = match (predicate, b.function.definition(x.virt())) {
        (Ne, (G_AND, &[_, x, y])) if bound == Some(0) => (CMTST_8B, [x, y]),
        (Ne, _) if bound == Some(0) => (CMTST_8B, [x, x]),
        (Eq | Ne, _) => (CMEQ_8B, [x, y]),
        (Sgt, _) => (CMGT_8B, [x, y]),
        (Sge, _) => (CMGE_8B, [x, y]),
        (Ugt, _) => (CMHI_8B, [x, y]),
        (Uge, _) => (CMHS_8B, [x, y]),
        (Slt, _) => (CMGT_8B, [y, x]),
        (Sle, _) => (CMGE_8B, [y, x]),
        (Ult, _) => (CMHI_8B, [y, x]),
        (Ule, _) => (CMHS_8B, [y, x]),
    };
    let holds = b.value(arranged(row, op.a), op.a, operands);
    if predicate == Ne && row == CMEQ_8B { b.not(holds) } else { holds }
}

/// Each instruction raises "invalid" in its own way, so a strict comparison goes lane by lane.
pub(super) fn floats(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use FloatPredicate::*;
    if op.flags.contains(InstFlags::STRICT) {
        return None;
    }
    let (predicate, [x, y]) = (op.operands[1].float_predicate(), op.take().map(Operand::from));
    let negated = matches!(predicate, Une | Ueq | Uno | Ult | Ule | Ugt | Uge | True);
    let test = |b: &mut Builder, row, pair| b.value(arranged_from_halves(row, op.b), op.a, pair);
    let holds = match if negated { predicate.inverted() } else { predicate } {
        Oeq => test(b, FCMEQ_4H, [x, y]),
        Ogt => test(b, FCMGT_4H, [x, y]),
        Oge => test(b, FCMGE_4H, [x, y]),
        Olt => test(b, FCMGT_4H, [y, x]),
        Ole => test(b, FCMGE_4H, [y, x]),
        Ord if x == y => test(b, FCMEQ_4H, [x, x]),
        ordered @ (One | Ord) => {
            let above = test(b, if ordered == One { FCMGT_4H } else { FCMGE_4H }, [x, y]);
            let below = test(b, FCMGT_4H, [y, x]);
            b.or(above, below)
        }
        _ => b.constant(op.a, 0),
    };
    Some(if negated { b.not(holds) } else { holds })
}

/// A selection of whole vectors, by a mask that repeats the condition.
pub(super) fn select_whole(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ([condition, x, y], ty) = (op.take(), op.a.as_int());
    let lane = (!op.b.is_vector()).then(|| b.sext(ty.element(), condition))?;
    let mask = b.splat(ty, lane);
    Some(b.select(mask, x, y))
}
