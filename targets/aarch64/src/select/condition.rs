//! Conditions: setting the flags for an `i1`, and branching with or without them.
//!
//! Flags never outlive the replacement of one generic instruction. A comparison with several
//! users in its block is simply done again for each.

use lanewright_arm_family::{Condition, lane_scale, sibling, sized};
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand, Type};

use super::constant::bitmask;
use super::extension::{comparable, extended, shifted};
use crate::inst;
use crate::operands::{Shift, is_addend};

/// How many comparisons one chain of `ccmp` may join to the first.
const CHAIN: u8 = 4;

fn read(s: &Selector, icmp: InstId) -> (IntPredicate, Operand, Operand, Type) {
    let (x, y) = (s.operand(icmp, 2), s.operand(icmp, 3));
    (s.operand(icmp, 1).int_predicate(), x, y, s.type_of(x))
}

/// The operands of the `and` that an equality compares with zero.
fn tested_bits(s: &Selector, icmp: InstId) -> Option<(Operand, Operand)> {
    let (predicate, x, y, _) = read(s, icmp);
    let is_test = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) && s.is_number(y, 0);
    let and = s.foldable(x.virt(), G_AND).filter(|_| is_test)?;
    Some((s.operand(and, 1), s.operand(and, 2)))
}

fn compare_integers(s: &mut Selector, icmp: InstId) -> Condition {
    let (predicate, x, y, ty) = read(s, icmp);
    let (signed, condition) = (predicate.is_signed(), Condition::of_integers(predicate));
    let is_whole = ty.lane_bits() >= 32;
    if let Some((x, y)) = tested_bits(s, icmp) {
        if let Some([mask]) = bitmask(s, icmp, y.virt()) {
            s.emit(sized(inst::TSTI_W, ty), &[x, mask]);
            return condition;
        } else if is_whole {
            s.emit(sized(inst::TST_W, ty), &[x, y, Shift::NONE]);
            return condition;
        }
    }
    let x = comparable(s, x, signed);
    if let Some(number) = s.extended_value(y, signed || is_whole).filter(|&each| is_addend(each)) {
        s.emit(sized(inst::CMPI_W, ty), &[x, Operand::imm(number as i32)]);
    } else if is_whole && let Some([y, extend]) = extended(s, icmp, y.virt()) {
        s.emit(sized(inst::CMP_EXTENDED_W, ty), &[x, y, extend]);
    } else {
        let folded = shifted(s, icmp, y.virt()).filter(|_| is_whole);
        let [y, shift] = folded.unwrap_or_else(|| [comparable(s, y, signed), Shift::NONE]);
        s.emit(sized(inst::CMP_W, ty), &[x, y, shift]);
    }
    condition
}

fn compare_floats(s: &mut Selector, fcmp: InstId) -> Condition {
    use FloatPredicate::*;
    let (predicate, x, y) =
        (s.operand(fcmp, 1).float_predicate(), s.operand(fcmp, 2), s.operand(fcmp, 3));
    let size = lane_scale(s.type_of(x)) - 1;
    let signals = usize::from(s.b.function.insts[fcmp].flags.contains(InstFlags::SIGNALING));
    if s.b.floats(y.virt()) && s.b.bits_of(y.virt()).is_some_and(|bits| bits.word(0) == 0) {
        s.emit(sibling([inst::FCMP_ZERO_H, inst::FCMPE_ZERO_H][signals], size), &[x]);
    } else {
        s.emit(sibling([inst::FCMP_H, inst::FCMPE_H][signals], size), &[x, y]);
    }
    match predicate {
        // No single condition says this, so unordered operands are made to look equal.
        Ueq | One => {
            let (flags, ordered) =
                (Condition::EQUAL.satisfying_flags(), Condition::OVERFLOW.inverted());
            s.emit(sibling(inst::FCCMP_H, size), &[x, y, flags, ordered.into()]);
        }
        True | False => s.emit(inst::CMP_W, &[super::ZERO, super::ZERO, Shift::NONE]),
        _ => {}
    }
    Condition::of_floats(predicate)
}

fn compare(s: &mut Selector, inst: InstId) -> Condition {
    if s.opcode(inst) == G_ICMP { compare_integers(s, inst) } else { compare_floats(s, inst) }
}

/// `truth` as another truth and an integer comparison, and whether either suffices.
fn junction(s: &Selector, truth: Operand) -> Option<(Operand, InstId, bool)> {
    let inst = s.sole_definition(truth.virt())?;
    let (x, y, either) = match (s.opcode(inst), s.b.function.operands_of(inst)) {
        (opcode @ (G_AND | G_OR), &[_, x, y]) => (x, y, opcode == G_OR),
        (G_SELECT, &[_, x, y, other]) if s.is_number(other, 0) => (x, y, false),
        (G_SELECT, &[_, x, other, y]) if s.is_number(other, -1) => (x, y, true),
        _ => return None,
    };
    let comparison = |truth: Operand| s.foldable(truth.virt(), G_ICMP);
    comparison(y).map(|icmp| (x, icmp, either)).or_else(|| Some((y, comparison(x)?, either)))
}

/// Does the comparison only if `first` leaves the answer open.
fn compare_next(s: &mut Selector, first: Condition, icmp: InstId, either: bool) -> Condition {
    let (predicate, x, y, ty) = read(s, icmp);
    let (signed, condition) = (predicate.is_signed(), Condition::of_integers(predicate));
    let x = comparable(s, x, signed);
    let (row, y) = match s.extended_value(y, signed || ty.lane_bits() >= 32) {
        Some(small @ 0..32) => (inst::CCMPI_W, Operand::imm(small as i32)),
        Some(small @ -31..0) => (inst::CCMNI_W, Operand::imm(-small as i32)),
        _ => (inst::CCMP_W, comparable(s, y, signed)),
    };
    let settled = condition.inverted_if(!either).satisfying_flags();
    s.emit(sized(row, ty), &[x, y, settled, first.inverted_if(either).into()]);
    condition
}

/// Sets the flags for `truth` and gives the condition under which it holds, unless it is best
/// taken from its register.
fn set_flags(s: &mut Selector, truth: Operand, chain: u8) -> Option<Condition> {
    let (truth, negated) = s.without_negation(truth);
    let condition = match s.nearby_comparison(truth) {
        Some(inst) => compare(s, inst),
        None => {
            let (first, icmp, either) = junction(s, truth).filter(|_| chain > 0)?;
            let first = set_flags(s, first, chain - 1).unwrap_or_else(|| test(s, first));
            compare_next(s, first, icmp, either)
        }
    };
    Some(condition.inverted_if(negated))
}

fn test(s: &mut Selector, truth: Operand) -> Condition {
    let lowest = crate::operands::bitmask(1, 32).expect("one run of ones");
    s.emit(inst::TSTI_W, &[truth, lowest]);
    Condition::EQUAL.inverted()
}

pub(super) fn condition(s: &mut Selector, truth: Operand) -> Operand {
    set_flags(s, truth, CHAIN).unwrap_or_else(|| test(s, truth)).into()
}

pub(super) fn not_negative(s: &mut Selector, value: Operand) -> Operand {
    s.emit(sized(inst::CMPI_W, s.type_of(value)), &[value, Operand::imm(0)]);
    Condition::MINUS.inverted().into()
}

pub(super) fn set_if(s: &mut Selector, root: InstId) -> bool {
    let condition = compare(s, root);
    s.emit(inst::CSET_W, &[s.operand(root, 0), condition.into()]);
    true
}

/// Branches on a comparison that only looks at one bit, or for zero. Says whether it was one.
fn branch_without_flags(s: &mut Selector, icmp: InstId, to: Operand) -> bool {
    use IntPredicate::*;
    let (predicate, x, y, ty) = read(s, icmp);
    let is_set = Operand::imm(matches!(predicate, Ne | Slt | Sle).into());
    match (predicate, s.b.uniform_value(y.virt()), tested_bits(s, icmp)) {
        (Slt | Sge, Some(0), _) | (Sgt | Sle, Some(-1), _) => {
            s.emit(inst::TBZ, &[to, is_set, x, Operand::imm(ty.lane_bits() as i32 - 1)]);
        }
        (_, _, Some((x, mask))) => {
            let Some(bit) = s.extended_value(mask, false).filter(|mask| mask.count_ones() == 1)
            else {
                return false;
            };
            s.emit(inst::TBZ, &[to, is_set, x, Operand::imm(bit.trailing_zeros() as i32)]);
        }
        (Eq | Ne, Some(0), None) => {
            let x = comparable(s, x, false);
            s.emit(sized(inst::CBZ_W, ty), &[to, is_set, x]);
        }
        _ => return false,
    }
    true
}

pub(super) fn branch_if(s: &mut Selector, root: InstId) -> bool {
    let (truth, negated) = s.without_negation(s.operand(root, 0));
    let [if_true, if_false] =
        [negated, !negated].map(|second| s.operand(root, 1 + usize::from(second)));
    let icmp = s.nearby_comparison(truth).filter(|&inst| s.opcode(inst) == G_ICMP);
    if !icmp.is_some_and(|icmp| branch_without_flags(s, icmp, if_true)) {
        match set_flags(s, truth, CHAIN) {
            Some(condition) => s.emit(inst::BCC, &[if_true, condition.into()]),
            None => s.emit(inst::TBZ, &[if_true, Operand::imm(1), truth, Operand::imm(0)]),
        }
    }
    s.emit(inst::B, &[if_false]);
    true
}

pub(super) fn with_overflow(s: &mut Selector, root: InstId) -> bool {
    let &[result, overflowed, x, y] = s.b.function.operands_of(root) else { return false };
    let row = if matches!(s.opcode(root), G_SADDO | G_UADDO) { inst::ADDS_W } else { inst::SUBS_W };
    let condition = Condition::of_overflow(s.opcode(root));
    s.emit(sized(row, s.type_of(x)), &[result, x, y, Shift::NONE]);
    s.emit(inst::CSET_W, &[overflowed, condition.into()]);
    true
}
