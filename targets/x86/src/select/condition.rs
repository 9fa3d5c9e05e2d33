//! Conditions: setting the flags for an `i1`, and reading them.
//!
//! Flags never outlive the replacement of one generic instruction. A comparison with several
//! users in its block is simply done again for each.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand, Type};

use super::rules::compare;
use super::x87::push;
use crate::inst;

/// A test of the flags, numbered as the hardware does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Condition(u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    pub const NOT_ABOVE: Self = Self(6);
    const ABOVE: Self = Self(7);
    const SIGN: Self = Self(8);
    const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const NOT_GREATER: Self = Self(14);
    const GREATER: Self = Self(15);

    /// The even one of a condition and its opposite.
    pub fn pair_of(operand: Operand) -> Self {
        Self(operand.small_imm() as u8 & !1)
    }

    const fn inverted(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Self {
        Operand::imm(condition.0.into())
    }
}

/// When an `i1` is true, in terms of the flags.
#[derive(Clone, Copy)]
pub(super) enum Truth {
    When(Condition),
    /// Floats that are equal, for which no single condition exists; or with `false`, that are not.
    OrderedEqual(bool),
}

/// Sets the flags by the comparison `inst`.
fn set_flags(s: &mut Selector, inst: InstId) -> Option<Truth> {
    if s.opcode(inst) == G_FCMP {
        return compare_floats(s, inst);
    }
    let is_zero = s.is_number(s.operand(inst, 3), 0);
    let condition = match s.operand(inst, 1).int_predicate() {
        IntPredicate::Eq => Condition::EQUAL,
        IntPredicate::Ne => Condition::EQUAL.inverted(),
        IntPredicate::Ult => Condition::BELOW,
        IntPredicate::Uge => Condition::BELOW.inverted(),
        IntPredicate::Ugt => Condition::ABOVE,
        IntPredicate::Ule => Condition::ABOVE.inverted(),
        IntPredicate::Slt if is_zero => Condition::SIGN,
        IntPredicate::Sge if is_zero => Condition::SIGN.inverted(),
        IntPredicate::Slt => Condition::LESS,
        IntPredicate::Sge => Condition::LESS.inverted(),
        IntPredicate::Sgt => Condition::GREATER,
        IntPredicate::Sle => Condition::GREATER.inverted(),
    };
    compare(s, inst).then_some(Truth::When(condition))
}

/// Unordered operands set zero, parity and carry, so "above" is ordered and "below" is not.
fn compare_floats(s: &mut Selector, inst: InstId) -> Option<Truth> {
    use FloatPredicate::*;
    let &[_, predicate, mut x, mut y] = s.b.function.operands_of(inst) else { return None };
    let mut predicate = predicate.float_predicate();
    if matches!(predicate, Olt | Ole | Ugt | Uge) {
        (predicate, x, y) = (predicate.swapped(), y, x);
    }
    let truth = match predicate {
        Oeq | Une => Truth::OrderedEqual(predicate == Oeq),
        Ogt => Truth::When(Condition::ABOVE),
        Ule => Truth::When(Condition::ABOVE.inverted()),
        Ult => Truth::When(Condition::BELOW),
        Oge => Truth::When(Condition::BELOW.inverted()),
        Ueq => Truth::When(Condition::EQUAL),
        One => Truth::When(Condition::EQUAL.inverted()),
        Uno => Truth::When(Condition::PARITY),
        Ord => Truth::When(Condition::PARITY.inverted()),
        _ => return None,
    };
    let signals = s.b.function.insts[inst].flags.contains(InstFlags::SIGNALING);
    match s.type_of(x) {
        Type::F32 => s.emit(if signals { inst::COMISSRR } else { inst::UCOMISSRR }, &[x, y]),
        Type::F64 => s.emit(if signals { inst::COMISDRR } else { inst::UCOMISDRR }, &[x, y]),
        _ => {
            push(s, y);
            push(s, x);
            s.emit(if signals { inst::FCOMIP } else { inst::FUCOMIP }, &[]);
            s.emit(inst::FSTP0, &[]);
        }
    }
    Some(truth)
}

/// The comparison that defines `value`, if doing it here is no worse than testing its result.
fn comparison(s: &Selector, value: Operand) -> Option<InstId> {
    let integers = s.nearby_definition(value.virt()).filter(|&inst| s.opcode(inst) == G_ICMP);
    integers.or_else(|| s.foldable(value.virt(), G_FCMP))
}

fn test(s: &mut Selector, value: Operand) -> Condition {
    s.emit(inst::TEST8RI, &[value, Operand::imm(1)]);
    Condition::EQUAL.inverted()
}

/// Sets the flags for `value`, and gives the one condition under which it is true.
pub(super) fn condition(s: &mut Selector, value: Operand) -> Operand {
    let is_single = |&inst: &InstId| {
        s.opcode(inst) == G_ICMP
            || !matches!(
                s.operand(inst, 1).float_predicate(),
                FloatPredicate::Oeq | FloatPredicate::Une
            )
    };
    match comparison(s, value).filter(is_single).and_then(|inst| set_flags(s, inst)) {
        Some(Truth::When(condition)) => condition.into(),
        _ => test(s, value).into(),
    }
}

pub(super) fn set_if(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    match set_flags(s, root) {
        None => return false,
        Some(Truth::When(condition)) => s.emit(inst::SETCC, &[result, condition.into()]),
        Some(Truth::OrderedEqual(wanted)) => {
            let [x, y] = [Condition::EQUAL, Condition::PARITY.inverted()].map(|condition| {
                s.b.value(
                    inst::SETCC,
                    Type::I1,
                    [if wanted { condition } else { condition.inverted() }.into()],
                )
            });
            s.emit(
                if wanted { inst::AND32RR } else { inst::OR32RR },
                &[result, x.into(), y.into()],
            );
        }
    }
    true
}

pub(super) fn branch_if(s: &mut Selector, root: InstId) -> bool {
    let &[mut value, mut if_true, mut if_false] = s.b.function.operands_of(root) else {
        return false;
    };
    if let Some(negation) =
        s.foldable(value.virt(), G_XOR).filter(|&xor| s.is_number(s.operand(xor, 2), -1))
    {
        (value, if_true, if_false) = (s.operand(negation, 1), if_false, if_true);
    }
    let truth = comparison(s, value).and_then(|inst| set_flags(s, inst));
    match truth.unwrap_or_else(|| Truth::When(test(s, value))) {
        Truth::When(condition) => s.emit(inst::JCC, &[if_true, condition.into()]),
        Truth::OrderedEqual(wanted) => {
            if wanted {
                (if_true, if_false) = (if_false, if_true);
            }
            s.emit(inst::JCC, &[if_true, Condition::EQUAL.inverted().into()]);
            s.emit(inst::JCC, &[if_true, Condition::PARITY.into()]);
        }
    }
    s.emit(inst::JMP, &[if_false]);
    true
}

pub(super) fn with_overflow(s: &mut Selector, root: InstId) -> bool {
    let &[result, overflowed, x, y] = s.b.function.operands_of(root) else { return false };
    let (opcode, ty) = (s.opcode(root), s.type_of(x));
    let choose = |narrow, wide| if ty == Type::I32 { narrow } else { wide };
    match opcode {
        G_SADDO | G_UADDO => s.emit(choose(inst::ADD32RR, inst::ADD64RR), &[result, x, y]),
        G_SSUBO | G_USUBO => s.emit(choose(inst::SUB32RR, inst::SUB64RR), &[result, x, y]),
        G_SMULO => s.emit(choose(inst::IMUL32RR, inst::IMUL64RR), &[result, x, y]),
        _ => {
            let high = s.b.register(ty);
            s.emit(choose(inst::MUL32R, inst::MUL64R), &[result, high.into(), x, y]);
        }
    }
    let condition =
        if matches!(opcode, G_UADDO | G_USUBO) { Condition::BELOW } else { Condition::OVERFLOW };
    s.emit(inst::SETCC, &[overflowed, condition.into()]);
    true
}
