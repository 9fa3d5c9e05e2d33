//! Comparisons: as 0 or 1 in a register, and as the condition of a branch or a selection.
//!
//! An integer comparison with several users in its block is simply done again for each.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand, Type};

use super::extension::{extended, zero_extended};
use super::{ZERO, compute};
use crate::operands::{Condition, fits_immediate};
use crate::{feature, inst};

const ONE: Operand = Operand::imm(1);

/// What a branch can test: a condition on two whole registers.
#[derive(Clone, Copy)]
struct Test(Condition, Operand, Operand);

/// The predicate and operands of a `G_ICMP`, and whether to extend them by their signs. That
/// keeps the unsigned order too, and is what instructions on 32 bits do anyway.
fn read(s: &Selector, icmp: InstId) -> (IntPredicate, Operand, Operand, bool) {
    let (predicate, x, y) =
        (s.operand(icmp, 1).int_predicate(), s.operand(icmp, 2), s.operand(icmp, 3));
    (predicate, x, y, predicate.is_signed() || s.type_of(x).lane_bits() >= 32)
}

fn test_of(s: &mut Selector, icmp: InstId) -> Test {
    use IntPredicate::*;
    let (predicate, x, y, signed) = read(s, icmp);
    if predicate == Sgt && s.is_number(y, -1) {
        return Test(Condition::LESS.inverted(), extended(s, x, true), ZERO);
    }
    let (x, y) = (extended(s, x, signed), extended(s, y, signed));
    let less = if predicate.is_signed() { Condition::LESS } else { Condition::BELOW };
    match predicate {
        Eq => Test(Condition::EQUAL, x, y),
        Ne => Test(Condition::UNEQUAL, x, y),
        Slt | Ult => Test(less, x, y),
        Sge | Uge => Test(less.inverted(), x, y),
        Sgt | Ugt => Test(less, y, x),
        Sle | Ule => Test(less.inverted(), y, x),
    }
}

fn nearby_comparison(s: &Selector, truth: Operand) -> Option<InstId> {
    s.nearby_definition(truth.virt()).filter(|&inst| s.opcode(inst) == G_ICMP)
}

/// The test that holds when the `i1` does.
fn test(s: &mut Selector, truth: Operand) -> Test {
    let (truth, negated) = s.without_negation(truth);
    let Test(condition, x, y) = match nearby_comparison(s, truth) {
        Some(icmp) => test_of(s, icmp),
        None => Test(Condition::UNEQUAL, zero_extended(s, truth), ZERO),
    };
    Test(if negated { condition.inverted() } else { condition }, x, y)
}

pub(super) fn branch_if(s: &mut Selector, root: InstId) -> bool {
    let Test(condition, x, y) = test(s, s.operand(root, 0));
    s.emit(inst::BCC, &[s.operand(root, 1), condition.into(), x, y]);
    s.emit(inst::J, &[s.operand(root, 2)]);
    true
}

/// A register that is zero exactly when the test fails or, with `true`, when it holds.
fn indicator(s: &mut Selector, Test(condition, x, y): Test) -> (Operand, bool) {
    let is_odd = condition.0 & 1 != 0;
    match Condition(condition.0 & !1) {
        Condition::EQUAL if y == ZERO => (x, !is_odd),
        Condition::EQUAL => (compute(s, inst::XOR, [x, y]), !is_odd),
        Condition::LESS => (compute(s, inst::SLT, [x, y]), is_odd),
        _ => (compute(s, inst::SLTU, [x, y]), is_odd),
    }
}

/// The same for a comparison with a constant that an immediate can hold.
fn indicator_by_immediate(s: &mut Selector, icmp: InstId) -> Option<(Operand, bool)> {
    use IntPredicate::*;
    let (predicate, x, y, signed) = read(s, icmp);
    let bound = s.extended_value(y, signed).filter(|&bound| fits_immediate(bound))?;
    let less = if predicate.is_signed() { inst::SLTI } else { inst::SLTIU };
    let (opcode, immediate, inverted) = match predicate {
        Eq | Ne if bound == 0 => return None,
        Ule | Ugt if bound == -1 => return None,
        Eq | Ne => (inst::ADDI, -bound, predicate == Eq),
        Slt | Ult | Sge | Uge => (less, bound, matches!(predicate, Sge | Uge)),
        Sle | Ule | Sgt | Ugt => (less, bound + 1, matches!(predicate, Sgt | Ugt)),
    };
    let x = fits_immediate(immediate).then(|| extended(s, x, signed))?;
    Some((compute(s, opcode, [x, Operand::imm(immediate as i32)]), inverted))
}

pub(super) fn compare_integers(s: &mut Selector, root: InstId) -> bool {
    let (value, inverted) = indicator_by_immediate(s, root).unwrap_or_else(|| {
        let test = test_of(s, root);
        indicator(s, test)
    });
    let result = s.operand(root, 0);
    match (s.operand(root, 1).int_predicate(), inverted) {
        (_, true) => s.emit(inst::SLTIU, &[result, value, ONE]),
        (IntPredicate::Ne, _) => s.emit(inst::SLTU, &[result, ZERO, value]),
        _ => s.copy_to_result(root, value),
    }
    true
}

pub(super) fn choose(s: &mut Selector, root: InstId) -> bool {
    let &[result, truth, mut x, mut y] = s.b.function.operands_of(root) else { return false };
    let (ty, test) = (s.type_of(result), test(s, truth));
    if ty.is_float() || !s.has(feature::ZICOND) {
        let opcode = match ty {
            Type::F64 => inst::SELECT_D,
            _ if ty.is_float() => inst::SELECT_S,
            _ => inst::SELECT,
        };
        y = if s.is_number(y, 0) { ZERO } else { y };
        s.emit(opcode, &[result, x, y, test.0.into(), test.1, test.2]);
        return true;
    }
    let (holds, inverted) = indicator(s, test);
    if inverted {
        (x, y) = (y, x);
    }
    if s.is_number(y, 0) {
        s.emit(inst::CZERO_EQZ, &[result, x, holds]);
    } else if s.is_number(x, 0) {
        s.emit(inst::CZERO_NEZ, &[result, y, holds]);
    } else {
        let (x, y) =
            (compute(s, inst::CZERO_EQZ, [x, holds]), compute(s, inst::CZERO_NEZ, [y, holds]));
        s.emit(inst::OR, &[result, x, y]);
    }
    true
}

/// `feq` raises "invalid" only for a signalling NaN, and `flt` and `fle` for any. A strict
/// comparison of the other kind gets the flags of the instruction that it does not use.
pub(super) fn compare_floats(s: &mut Selector, root: InstId) -> bool {
    use FloatPredicate::*;
    let &[result, predicate, x, y] = s.b.function.operands_of(root) else { return false };
    let [equal, less, at_most] = match s.type_of(x) {
        Type::F32 => [inst::FEQ_S, inst::FLT_S, inst::FLE_S],
        _ => [inst::FEQ_D, inst::FLT_D, inst::FLE_D],
    };
    let (predicate, flags) = (predicate.float_predicate(), s.b.function.insts[root].flags);
    let inverted = matches!(predicate, Une | Ueq | Uno | Ult | Ule | Ugt | Uge | True);
    let predicate = if inverted { predicate.inverted() } else { predicate };
    let is_quiet = matches!(predicate, Oeq | Ord | False);
    let mismatched =
        flags.contains(InstFlags::STRICT) && is_quiet == flags.contains(InstFlags::SIGNALING);
    let saved = (mismatched && !is_quiet).then(|| compute(s, inst::FRFLAGS, []));
    let mut join = |both, opcode, first, second| {
        let (first, second) = (compute(s, opcode, first), compute(s, opcode, second));
        compute(s, both, [first, second])
    };
    let holds = match predicate {
        One => join(inst::OR, less, [x, y], [y, x]),
        Ord if x != y => join(inst::AND, equal, [x, x], [y, y]),
        Oeq | Ord => compute(s, equal, [x, y]),
        Olt => compute(s, less, [x, y]),
        Ogt => compute(s, less, [y, x]),
        Ole => compute(s, at_most, [x, y]),
        Oge => compute(s, at_most, [y, x]),
        _ => ZERO,
    };
    if let Some(saved) = saved {
        s.emit(inst::FSFLAGS, &[saved]);
    }
    if mismatched {
        compute(s, if is_quiet { at_most } else { equal }, [x, y]);
    }
    if inverted {
        s.emit(inst::XORI, &[result, holds, ONE]);
    } else {
        s.copy_to_result(root, holds);
    }
    true
}
