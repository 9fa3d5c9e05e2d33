//! Conditions: setting the flags for an `i1`, and the instructions that run only if it holds.
//!
//! Flags never outlive the replacement of one generic instruction. A comparison with several
//! users in its block is simply done again for each.

use lanewright_arm_family::{Condition, sized};
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand};

use super::compute;
use super::extension::{comparable, flexible, immediate, inverted, negated};
use crate::operands::unshifted;
use crate::{inst, reg};

const STACK: Operand = Operand::phys(reg::SP);

fn compare_integers(s: &mut Selector, icmp: InstId) -> Condition {
    let (predicate, x, y) =
        (s.operand(icmp, 1).int_predicate(), s.operand(icmp, 2), s.operand(icmp, 3));
    let is_test = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) && s.is_number(y, 0);
    if let Some(and) = s.foldable(x.virt(), G_AND).filter(|_| is_test) {
        let (bits, mask) = (s.operand(and, 1), s.operand(and, 2));
        if s.type_of(x).lane_bits() == 32 || immediate(s, icmp, mask.virt()).is_some() {
            let [mask, shift] = flexible(s, icmp, mask);
            s.emit(inst::TST, &[bits, mask, shift]);
            return Condition::of_integers(predicate);
        }
    }
    let [x, y] = [x, y].map(|value| comparable(s, value, predicate.is_signed()));
    let (row, [y, shift]) = match (immediate(s, icmp, y.virt()), negated(s, icmp, y.virt())) {
        (None, Some(negation)) => (inst::CMN, negation),
        _ => (inst::CMP, flexible(s, icmp, y)),
    };
    s.emit(row, &[x, y, shift]);
    Condition::of_integers(predicate)
}

fn compare_floats(s: &mut Selector, fcmp: InstId) -> Condition {
    use FloatPredicate::*;
    let (predicate, x, y) =
        (s.operand(fcmp, 1).float_predicate(), s.operand(fcmp, 2), s.operand(fcmp, 3));
    let ty = s.type_of(x);
    let signals = usize::from(s.b.function.insts[fcmp].flags.contains(InstFlags::SIGNALING));
    if s.b.floats(y.virt()) && s.b.bits_of(y.virt()).is_some_and(|bits| bits.word(0) == 0) {
        s.emit(sized([inst::VCMP_ZERO_S, inst::VCMPE_ZERO_S][signals], ty), &[x]);
    } else {
        s.emit(sized([inst::VCMP_S, inst::VCMPE_S][signals], ty), &[x, y]);
    }
    let [same, shift] = unshifted(STACK);
    match predicate {
        Ueq | One => s.emit(inst::CMP_IF, &[STACK, same, shift, Condition::OVERFLOW.into()]),
        True | False => s.emit(inst::CMP, &[STACK, same, shift]),
        _ => {}
    }
    Condition::of_floats(predicate)
}

fn compare(s: &mut Selector, inst: InstId) -> Condition {
    if s.opcode(inst) == G_ICMP { compare_integers(s, inst) } else { compare_floats(s, inst) }
}

/// Sets the flags for `truth`, and gives the condition under which it holds.
fn set_flags(s: &mut Selector, truth: Operand) -> Condition {
    let (truth, negated) = s.without_negation(truth);
    let condition = if let Some(inst) = s.nearby_comparison(truth) {
        compare(s, inst)
    } else if let Some(wide) = s.foldable(truth.virt(), inst::SET_IF_WIDE) {
        compute(s, inst::CMP_WIDE, std::array::from_fn::<_, 6, _>(|at| s.operand(wide, 1 + at)));
        Condition::of_operand(s.operand(wide, 7))
    } else {
        s.emit(inst::TST, &[truth, Operand::NONE, Operand::imm(1)]);
        Condition::EQUAL.inverted()
    };
    condition.inverted_if(negated)
}

pub(super) fn condition(s: &mut Selector, truth: Operand) -> Operand {
    set_flags(s, truth).into()
}

pub(super) fn set_if(s: &mut Selector, root: InstId) -> bool {
    let condition = compare(s, root);
    s.emit(inst::SET_IF, &[s.operand(root, 0), condition.into()]);
    true
}

pub(super) fn branch_if(s: &mut Selector, root: InstId) -> bool {
    let condition = condition(s, s.operand(root, 0));
    s.emit(inst::B_IF, &[s.operand(root, 1), condition]);
    s.emit(inst::B, &[s.operand(root, 2)]);
    true
}

/// The row that makes `chosen` out of `other` under a condition, and its last operand, if that
/// is better than moving it from a register.
fn change(
    s: &mut Selector,
    root: InstId,
    chosen: Operand,
    other: Operand,
) -> Option<(Opcode, [Operand; 2])> {
    if let Some(value) = immediate(s, root, chosen.virt()) {
        return Some((inst::MOV_IF, value));
    } else if let Some(value) = inverted(s, root, chosen.virt()) {
        return Some((inst::MVN_IF, value));
    }
    let inst = s.sole_definition(chosen.virt())?;
    let row = match s.opcode(inst) {
        G_ADD | G_PTR_ADD => inst::ADD_IF,
        G_SUB => inst::SUB_IF,
        G_OR => inst::ORR_IF,
        _ => return None,
    };
    (s.operand(inst, 1) == other).then(|| (row, flexible(s, root, s.operand(inst, 2))))
}

pub(super) fn select_integer(s: &mut Selector, root: InstId) -> bool {
    let [result, truth, x, y] = [0, 1, 2, 3].map(|at| s.operand(root, at));
    let condition = set_flags(s, truth);
    let ((row, [value, shift]), other, inverts) = match change(s, root, x, y) {
        Some(form) => (form, y, false),
        None => change(s, root, y, x)
            .map_or(((inst::MOV_IF, unshifted(x)), y, false), |form| (form, x, true)),
    };
    s.emit(row, &[result, other, value, shift, condition.inverted_if(inverts).into()]);
    true
}

/// Adds one if the operand that is an extended `i1` holds.
pub(super) fn count_if(s: &mut Selector, root: InstId) -> bool {
    let counted = [(1, 2), (2, 1)].into_iter().find_map(|(total, one)| {
        let truth = s.operand(s.foldable(s.operand(root, one).virt(), G_ZEXT)?, 1);
        (s.type_of(truth).lane_bits() == 1).then(|| (s.operand(root, total), truth))
    });
    let Some((total, truth)) = counted else { return false };
    let condition = condition(s, truth);
    s.emit(inst::ADD_IF, &[s.operand(root, 0), total, Operand::NONE, Operand::imm(1), condition]);
    true
}

pub(super) fn absolute(s: &mut Selector, root: InstId) -> bool {
    let (value, zero) = (s.operand(root, 1), Operand::imm(0));
    s.emit(inst::CMP, &[value, Operand::NONE, zero]);
    s.emit(
        inst::RSB_IF,
        &[s.operand(root, 0), value, Operand::NONE, zero, Condition::MINUS.into()],
    );
    true
}

pub(super) fn with_overflow(s: &mut Selector, root: InstId) -> bool {
    let &[result, overflowed, x, y] = s.b.function.operands_of(root) else { return false };
    let row = if matches!(s.opcode(root), G_SADDO | G_UADDO) { inst::ADDS } else { inst::SUBS };
    let condition = Condition::of_overflow(s.opcode(root));
    let [y, shift] = flexible(s, root, y);
    s.emit(row, &[result, x, y, shift]);
    s.emit(inst::SET_IF, &[overflowed, condition.into()]);
    true
}
