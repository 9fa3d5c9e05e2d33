//! Comparisons that fill lanes, and the selections that they feed.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Operand, VirtReg};

use super::{F32, F64, I1, I32, I64};
use crate::feature::{AVX, AVX2, SSE4_1, SSE4_2};
use crate::inst::*;
use crate::select::signals_wrongly;

/// Before AVX-512 there are only "equal" and "signed greater"; the rest adjust operands or result.
pub(super) fn integers(b: &mut Builder, op: &Op) -> VirtReg {
    use IntPredicate::*;
    let predicate = op.operands[1].int_predicate();
    let mut inputs = op.take().map(|value| b.as_int(value));
    if matches!(predicate, Eq | Sgt) {
        let is_native =
            op.a.element() != I64 || b.has(if predicate == Eq { SSE4_1 } else { SSE4_2 });
        return if is_native { op.outputs[0] } else { quadwords(b, predicate == Eq, inputs) };
    }
    if matches!(predicate, Slt | Ult | Sge | Uge) {
        inputs.reverse();
    }
    // Now the question is whether the first is greater, or is not.
    let (mut test, mut negated) = (Sgt, matches!(predicate, Ne | Sge | Uge | Sle | Ule));
    if predicate == Ne {
        test = Eq;
    } else if !predicate.is_signed() {
        let [x, y] = inputs;
        // What is below a bound is at most one less, which needs no negation.
        let bound = b.uniform_value(x).filter(|&bound| bound != 0 && !negated);
        if let Some(bound) = bound.filter(|_| b.context.legality.supports(G_UMIN, op.a)) {
            let most = b.constant(op.a, bound.wrapping_sub(1));
            let least = b.binary(G_UMIN, y, most);
            return b.value(G_ICMP, op.a, [Eq.into(), least.into(), y.into()]);
        }
        if b.context.legality.supports(G_UMIN, op.a) && (negated || !b.floats(x) && !b.floats(y)) {
            (inputs, test, negated) = ([b.binary(G_UMIN, x, y), x], Eq, !negated);
        } else {
            let sign = b.sign_bit(op.a);
            inputs = inputs.map(|value| b.xor(value, sign));
        }
    }
    let holds = b.value(G_ICMP, op.a, [test.into(), inputs[0].into(), inputs[1].into()]);
    if negated { b.not(holds) } else { holds }
}

/// Compares the 32-bit halves, the low ones as unsigned numbers, and combines the answers.
fn quadwords(b: &mut Builder, equality: bool, inputs: [VirtReg; 2]) -> VirtReg {
    let (ty, halves) = (I64.times(2), I32.times(4));
    let low_signs = b.constant(ty, if equality { 0 } else { 1 << 31 });
    let inputs = inputs.map(|value| Operand::from(b.xor(value, low_signs)));
    let equal = b.value(PCMPEQDRR, halves, inputs);
    let holds = if equality {
        let other_half = b.permute(equal, [1, 0, 3, 2]);
        b.and(equal, other_half)
    } else {
        let greater = b.value(PCMPGTDRR, halves, inputs);
        let (by_low, by_high) =
            (b.permute(greater, [0, 0, 2, 2]), b.permute(greater, [1, 1, 3, 3]));
        let tied = b.permute(equal, [1, 1, 3, 3]);
        let by_low = b.and(tied, by_low);
        b.or(by_high, by_low)
    };
    b.bitcast(ty, holds)
}

/// SSE lacks two predicates that AVX has, and the choice of whether a quiet NaN signals. `None`
/// has the lanes compared one by one.
pub(super) fn floats(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use FloatPredicate::*;
    let (join, parts) = match op.operands[1].float_predicate() {
        predicate if !b.has(AVX) && signals_wrongly(predicate, op.flags) => return None,
        One if !b.has(AVX) => (G_AND, [Une, Ord]),
        Ueq if !b.has(AVX) => (G_OR, [Oeq, Uno]),
        _ => return Some(op.outputs[0]),
    };
    let [x, y] = op.take().map(Operand::from);
    let [first, second] = parts.map(|predicate| b.value(G_FCMP, op.a, [predicate.into(), x, y]));
    Some(b.binary(join, first, second))
}

/// `None` leaves the selection to and, and-not and or.
pub(super) fn select(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if let Some(extreme) = extreme(b, op) {
        return Some(extreme);
    }
    let is_trivial = op.inputs[1..].iter().any(|&arm| matches!(b.uniform_value(arm), Some(0 | -1)));
    let blends = op.b.element() == I1
        || !is_trivial
            && b.has(SSE4_1)
            && (op.a.lane_bits() >= 32 || op.a.min_bits() == 128 || b.has(AVX2));
    (op.b.is_vector() && blends).then_some(op.outputs[0])
}

/// `minps` is exactly `x < y ? x : y`, for NaNs and zeros too.
fn extreme(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [condition, x, y] = op.take();
    let (G_FCMP, &[_, predicate, left, right]) = b.function.definition(condition) else {
        return None;
    };
    if b.function.insts[b.function.registers[condition].def].flags.contains(InstFlags::STRICT) {
        return None;
    }
    let predicate = match [left.virt(), right.virt()] {
        [left, right] if b.is_same(left, x) && b.is_same(right, y) => predicate.float_predicate(),
        [left, right] if b.is_same(left, y) && b.is_same(right, x) => {
            predicate.float_predicate().swapped()
        }
        _ => return None,
    };
    let (greatest, inputs) = match predicate {
        FloatPredicate::Olt => (false, [x, y]),
        FloatPredicate::Ogt => (true, [x, y]),
        FloatPredicate::Uge => (true, [y, x]),
        FloatPredicate::Ule => (false, [y, x]),
        _ => return None,
    };
    let opcodes = match (op.a, op.a.element()) {
        (F32, _) => [MINSSRR, MAXSSRR],
        (F64, _) => [MINSDRR, MAXSDRR],
        (_, F32) => [MINPSRR, MAXPSRR],
        (_, F64) => [MINPDRR, MAXPDRR],
        _ => return None,
    };
    Some(b.value(opcodes[usize::from(greatest)], op.a, inputs.map(Operand::from)))
}
