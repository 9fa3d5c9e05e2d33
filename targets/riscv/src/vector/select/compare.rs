//! Comparisons, which give masks.

use lanewright_isel::select::Selector;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Operand};

use super::forms::{Forms, SIGNED, only_scalar, scalar_or_immediate, three, two};
use super::{compute, emit, setting_of};
use crate::inst::*;

/// Emits a comparison by `forms` or, where those have no row for the operands, by `swapped`.
fn compare(
    s: &mut Selector,
    result: Operand,
    [forms, swapped]: [Forms; 2],
    [x, y]: [Operand; 2],
) -> Option<()> {
    let attempts = [(forms, x, y), (swapped, y, x)];
    let with_scalar = attempts.iter().find_map(|&(forms, x, y)| {
        Some((x, forms.of_scalar(s, s.b.splat_source(y.virt())?, SIGNED)?))
    });
    let plain = || attempts.iter().find_map(|&(forms, x, y)| Some((x, (forms.vector?, y))));
    let (x, (row, y)) = with_scalar.or_else(plain)?;
    emit(s, row, &[result, x, y], setting_of(s, x));
    Some(())
}

pub(super) fn integers(
    s: &mut Selector,
    result: Operand,
    predicate: IntPredicate,
    inputs: [Operand; 2],
) -> Option<()> {
    let forms = [predicate, predicate.swapped()].map(|predicate| match predicate {
        IntPredicate::Eq => three(VMSEQ_VV, VMSEQ_VX, VMSEQ_VI),
        IntPredicate::Ne => three(VMSNE_VV, VMSNE_VX, VMSNE_VI),
        IntPredicate::Ule => three(VMSLEU_VV, VMSLEU_VX, VMSLEU_VI),
        IntPredicate::Sle => three(VMSLE_VV, VMSLE_VX, VMSLE_VI),
        IntPredicate::Ult => two(VMSLTU_VV, VMSLTU_VX),
        IntPredicate::Slt => two(VMSLT_VV, VMSLT_VX),
        IntPredicate::Ugt => scalar_or_immediate(VMSGTU_VX, VMSGTU_VI),
        IntPredicate::Sgt => scalar_or_immediate(VMSGT_VX, VMSGT_VI),
        IntPredicate::Uge | IntPredicate::Sge => Forms::NONE,
    });
    compare(s, result, forms, inputs)
}

/// Tests for equality are quiet and those for order signal. A strict one of the other kind is made
/// of tests that do as it must.
pub(super) fn floats(
    s: &mut Selector,
    result: Operand,
    predicate: FloatPredicate,
    [x, y]: [Operand; 2],
    flags: InstFlags,
) -> Option<()> {
    use FloatPredicate::*;
    let is_quiet = matches!(predicate, Oeq | Une | Ord | Uno);
    let is_unsuited =
        flags.contains(InstFlags::STRICT) && is_quiet == flags.contains(InstFlags::SIGNALING);
    let (ty, setting) = (s.type_of(result), setting_of(s, result));
    let forms = |predicate| match predicate {
        Oeq => Some(two(VMFEQ_VV, VMFEQ_VF)),
        Une => Some(two(VMFNE_VV, VMFNE_VF)),
        Olt => Some(two(VMFLT_VV, VMFLT_VF)),
        Ole => Some(two(VMFLE_VV, VMFLE_VF)),
        Ogt => Some(only_scalar(VMFGT_VF)),
        Oge => Some(only_scalar(VMFGE_VF)),
        _ => None,
    };
    let mut both = |join, row, first: [Operand; 2], second: [Operand; 2]| {
        let [first, second] =
            [first, second].map(|uses| compute(s, row, ty, &uses, setting_of(s, x)));
        emit(s, join, &[result, first, second], setting);
    };
    match predicate {
        Oeq if is_unsuited => both(VMAND_MM, VMFLE_VV, [x, y], [y, x]),
        Ord if is_unsuited => both(VMOR_MM, VMFLE_VV, [x, y], [y, x]),
        One | Olt | Ole | Ogt | Oge if is_unsuited => {
            let [ordered, holds] = [ty; 2].map(|ty| Operand::from(s.b.register(ty)));
            floats(s, ordered, Ord, [x, y], flags)?;
            let zero = s.b.constant(s.type_of(x), 0);
            let numbers = [x, y].map(|x| s.b.select(ordered.virt(), x.virt(), zero).into());
            floats(s, holds, predicate, numbers, flags | InstFlags::SIGNALING)?;
            emit(s, VMAND_MM, &[result, ordered, holds], setting);
        }
        One => both(VMOR_MM, VMFLT_VV, [x, y], [y, x]),
        Ord => both(VMAND_MM, VMFEQ_VV, [x, x], [y, y]),
        Uno if !is_unsuited => both(VMOR_MM, VMFNE_VV, [x, x], [y, y]),
        Une | Uno | Ueq | Ult | Ule | Ugt | Uge if is_unsuited || predicate != Une => {
            let opposite = s.b.register(ty).into();
            floats(s, opposite, predicate.inverted(), [x, y], flags)?;
            emit(s, VMNAND_MM, &[result, opposite, opposite], setting);
        }
        _ => compare(s, result, [forms(predicate)?, forms(predicate.swapped())?], [x, y])?,
    }
    Some(())
}
