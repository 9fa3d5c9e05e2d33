//! Comparisons that fill lanes. There are only "equal", "greater" and "greater or equal"; the rest
//! exchange the operands or negate the result, which a selection then absorbs.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::G_AND;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Operand, VirtReg};

use super::{Rows, arranged, arranged_from};

pub fn integers(b: &mut Builder, op: &Op, rows: &Rows) -> VirtReg {
    use IntPredicate::*;
    let (predicate, [x, y]) = (op.operands[1].int_predicate(), op.take().map(Operand::from));
    let bound = b.uniform_value(y.virt());
    let [equal, greater, at_least, less, at_most] = rows.with_zero;
    let with_zero = match (predicate, bound) {
        (Eq, Some(0)) => Some(equal),
        (Sgt, Some(0)) => Some(greater),
        (Sge, Some(0)) | (Sgt, Some(-1)) => Some(at_least),
        (Slt, Some(0)) => Some(less),
        (Sle, Some(0)) | (Slt, Some(1)) => Some(at_most),
        _ => None,
    };
    if let Some(row) = with_zero {
        return b.value(arranged(row, op.a), op.a, [x]);
    }
    let ([greater, higher], [at_least, no_lower]) = (rows.greater, rows.at_least);
    let (row, operands) = match (predicate, b.function.definition(x.virt())) {
        (Ne, (G_AND, &[_, x, y])) if bound == Some(0) => (rows.test, [x, y]),
        (Ne, _) if bound == Some(0) => (rows.test, [x, x]),
        (Eq | Ne, _) => (rows.equal, [x, y]),
        (Sgt, _) => (greater, [x, y]),
        (Sge, _) => (at_least, [x, y]),
        (Ugt, _) => (higher, [x, y]),
        (Uge, _) => (no_lower, [x, y]),
        (Slt, _) => (greater, [y, x]),
        (Sle, _) => (at_least, [y, x]),
        (Ult, _) => (higher, [y, x]),
        (Ule, _) => (no_lower, [y, x]),
    };
    let holds = b.value(arranged(row, op.a), op.a, operands);
    if predicate == Ne && row == rows.equal { b.not(holds) } else { holds }
}

/// Each instruction raises "invalid" in its own way, so a strict comparison goes lane by lane.
pub fn floats(b: &mut Builder, op: &Op, rows: &Rows) -> Option<VirtReg> {
    use FloatPredicate::*;
    if op.flags.contains(InstFlags::STRICT) {
        return None;
    }
    let (predicate, [x, y]) = (op.operands[1].float_predicate(), op.take().map(Operand::from));
    let negated = matches!(predicate, Une | Ueq | Uno | Ult | Ule | Ugt | Uge | True);
    let [equal, greater, at_least] = rows.float_comparisons;
    let test = |b: &mut Builder, row, pair| {
        b.value(arranged_from(rows.first_float, row, op.b), op.a, pair)
    };
    let holds = match if negated { predicate.inverted() } else { predicate } {
        Oeq => test(b, equal, [x, y]),
        Ogt => test(b, greater, [x, y]),
        Oge => test(b, at_least, [x, y]),
        Olt => test(b, greater, [y, x]),
        Ole => test(b, at_least, [y, x]),
        Ord if x == y => test(b, equal, [x, x]),
        ordered @ (One | Ord) => {
            let above = test(b, if ordered == One { greater } else { at_least }, [x, y]);
            let below = test(b, greater, [y, x]);
            b.or(above, below)
        }
        _ => b.constant(op.a, 0),
    };
    Some(if negated { b.not(holds) } else { holds })
}

/// A selection of whole vectors, by a mask that repeats the condition.
pub fn select_whole(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ([condition, x, y], ty) = (op.take(), op.a.as_int());
    let lane = (!op.b.is_vector()).then(|| b.sext(ty.element(), condition))?;
    let mask = b.splat(ty, lane);
    Some(b.select(mask, x, y))
}
