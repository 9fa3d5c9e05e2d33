//! Comparisons, whose result is clear wherever their governing predicate is.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::G_ICMP;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand, Type};

use super::every_element;
use crate::inst::*;
use crate::sve::{from_bytes, from_halves};

/// Defines `result` as `comparison`, in the lanes of `under` if that is given.
pub(super) fn select(
    s: &mut Selector,
    result: Operand,
    comparison: InstId,
    under: Option<Operand>,
) -> Option<()> {
    s.by_caller();
    let [predicate, x, y] = [1, 2, 3].map(|position| s.operand(comparison, position));
    let under = under.unwrap_or_else(|| every_element(s, s.type_of(x)));
    if s.opcode(comparison) == G_ICMP {
        integers(s, [result, under], predicate.int_predicate(), [x, y]);
    } else {
        let flags = s.b.function.insts[comparison].flags;
        let signals =
            flags.contains(InstFlags::STRICT).then(|| flags.contains(InstFlags::SIGNALING));
        floats(s, [result, under], predicate.float_predicate(), [x, y], signals);
    }
    Some(())
}

fn integers(
    s: &mut Selector,
    [result, under]: [Operand; 2],
    predicate: IntPredicate,
    [x, y]: [Operand; 2],
) {
    use IntPredicate::*;
    let ty = s.type_of(x);
    for (predicate, x, y) in [(predicate, x, y), (predicate.swapped(), y, x)] {
        let (row, range) = match predicate {
            Eq => (P_CMPEQI_B, -16..16),
            Ne => (P_CMPNEI_B, -16..16),
            Sge => (P_CMPGEI_B, -16..16),
            Sgt => (P_CMPGTI_B, -16..16),
            Sle => (P_CMPLEI_B, -16..16),
            Slt => (P_CMPLTI_B, -16..16),
            Uge => (P_CMPHSI_B, 0..128),
            Ugt => (P_CMPHII_B, 0..128),
            Ule => (P_CMPLSI_B, 0..128),
            Ult => (P_CMPLOI_B, 0..128),
        };
        if let Some(number) = s.b.uniform_value(y.virt()).filter(|number| range.contains(number)) {
            let number = Operand::imm(number as i32);
            return s.emit(from_bytes(row).for_elements(ty), &[result, under, x, number]);
        }
    }
    let row = match predicate {
        Eq => P_CMPEQ_B,
        Ne => P_CMPNE_B,
        Sge | Sle => P_CMPGE_B,
        Sgt | Slt => P_CMPGT_B,
        Uge | Ule => P_CMPHS_B,
        Ugt | Ult => P_CMPHI_B,
    };
    let [x, y] = if matches!(predicate, Sle | Slt | Ule | Ult) { [y, x] } else { [x, y] };
    s.emit(from_bytes(row).for_elements(ty), &[result, under, x, y]);
}

/// `signals` says whether a quiet NaN must raise an exception, if that matters. Only the tests for
/// order do so themselves.
fn floats(
    s: &mut Selector,
    [result, under]: [Operand; 2],
    predicate: FloatPredicate,
    [x, y]: [Operand; 2],
    signals: Option<bool>,
) {
    use FloatPredicate::*;
    let ty = s.type_of(x);
    let test = |s: &mut Selector, predicate, signals| {
        let holds = Operand::from(s.b.register(ty.with_element(Type::I1)));
        floats(s, [holds, under], predicate, [x, y], signals);
        holds
    };
    let either = |s: &mut Selector, predicates: [FloatPredicate; 2]| {
        let [first, second] = predicates.map(|predicate| test(s, predicate, None));
        s.emit(P_SEL, &[result, first, first, second]);
    };
    let (row, x, y) = match (predicate, signals) {
        (False, _) => return s.emit(P_FALSE, &[result]),
        (Oeq, Some(true)) => {
            let at_least = test(s, Oge, None);
            return floats(s, [result, at_least], Ole, [x, y], None);
        }
        (Ord, Some(true)) => return either(s, [Oge, Olt]),
        (Ogt | Oge | Olt | Ole | One, Some(false)) => {
            let ordered = test(s, Ord, None);
            return floats(s, [result, ordered], predicate, [x, y], None);
        }
        (One, _) => return either(s, [Ogt, Olt]),
        (Oeq, _) => (P_FCMEQ_H, x, y),
        (Une, None | Some(false)) => (P_FCMNE_H, x, y),
        (Uno, None | Some(false)) => (P_FCMUO_H, x, y),
        (Ogt, _) => (P_FCMGT_H, x, y),
        (Oge, _) => (P_FCMGE_H, x, y),
        (Olt, _) => (P_FCMGT_H, y, x),
        (Ole, _) => (P_FCMGE_H, y, x),
        _ => {
            let opposite = test(s, predicate.inverted(), signals);
            return s.emit(P_BIC, &[result, under, under, opposite]);
        }
    };
    s.emit(from_halves(row).for_elements(ty), &[result, under, x, y]);
}
