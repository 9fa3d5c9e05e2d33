//! Lane-wise operations: arithmetic, comparisons, selection and conversions.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Opcode, Operand};

use super::{Forms, SIGNED, UNSIGNED, compute, emit, setting_of, three, two};
use crate::inst::*;
use crate::vector::setting::is_only_stored;

fn binary_forms(opcode: Opcode) -> Option<Forms> {
    Some(match opcode {
        G_ADD | G_PTR_ADD => three(VADD_VV, VADD_VX, VADD_VI),
        G_SUB => two(VSUB_VV, VSUB_VX),
        G_AND => three(VAND_VV, VAND_VX, VAND_VI),
        G_OR => three(VOR_VV, VOR_VX, VOR_VI),
        G_XOR => three(VXOR_VV, VXOR_VX, VXOR_VI),
        G_SHL => three(VSLL_VV, VSLL_VX, VSLL_VI),
        G_LSHR => three(VSRL_VV, VSRL_VX, VSRL_VI),
        G_ASHR => three(VSRA_VV, VSRA_VX, VSRA_VI),
        G_MUL => two(VMUL_VV, VMUL_VX),
        G_SMULH => two(VMULH_VV, VMULH_VX),
        G_UMULH => two(VMULHU_VV, VMULHU_VX),
        G_SDIV => two(VDIV_VV, VDIV_VX),
        G_UDIV => two(VDIVU_VV, VDIVU_VX),
        G_SREM => two(VREM_VV, VREM_VX),
        G_UREM => two(VREMU_VV, VREMU_VX),
        G_SMIN => two(VMIN_VV, VMIN_VX),
        G_SMAX => two(VMAX_VV, VMAX_VX),
        G_UMIN => two(VMINU_VV, VMINU_VX),
        G_UMAX => two(VMAXU_VV, VMAXU_VX),
        G_SADDSAT => three(VSADD_VV, VSADD_VX, VSADD_VI),
        G_UADDSAT => three(VSADDU_VV, VSADDU_VX, VSADDU_VI),
        G_SSUBSAT => two(VSSUB_VV, VSSUB_VX),
        G_USUBSAT => two(VSSUBU_VV, VSSUBU_VX),
        G_FADD => two(VFADD_VV, VFADD_VF),
        G_FSUB => two(VFSUB_VV, VFSUB_VF),
        G_FMUL => two(VFMUL_VV, VFMUL_VF),
        G_FDIV => two(VFDIV_VV, VFDIV_VF),
        G_FCOPYSIGN => two(VFSGNJ_VV, VFSGNJ_VF),
        G_FMINNUM | G_FMINIMUMNUM => two(VFMIN_VV, VFMIN_VF),
        G_FMAXNUM | G_FMAXIMUMNUM => two(VFMAX_VV, VFMAX_VF),
        _ => return None,
    })
}

/// The rows that take the same operands in the other order.
fn reversed_forms(opcode: Opcode) -> Option<Forms> {
    match opcode {
        G_SUB => Some(Forms(None, Some(VRSUB_VX), Some(VRSUB_VI))),
        G_FSUB => Some(Forms(None, Some(VFRSUB_VF), None)),
        G_FDIV => Some(Forms(None, Some(VFRDIV_VF), None)),
        _ if opcode == G_PTR_ADD || opcode.commutes() => binary_forms(opcode),
        _ => None,
    }
}

pub(super) fn select(s: &mut Selector, root: InstId, operands: &[Operand]) -> Option<()> {
    let (opcode, result) = (s.opcode(root), operands[0]);
    let (ty, setting) = (s.type_of(result), setting_of(s, result));
    match (opcode, &operands[1..]) {
        (G_ICMP, &[predicate, x, y]) => {
            compare_integers(s, result, predicate.int_predicate(), [x, y])?
        }
        (G_FCMP, &[predicate, x, y]) => {
            let flags = s.b.function.insts[root].flags;
            compare_floats(s, result, predicate.float_predicate(), [x, y], flags)?;
        }
        (_, &[x, y]) if ty.lane_bits() == 1 => {
            let (row, y) = match opcode {
                G_XOR if s.is_number(y, -1) => (VMNAND_MM, x),
                G_AND | G_MUL => match s.without_negation(y) {
                    (original, true) => (VMANDN_MM, original),
                    _ => (VMAND_MM, y),
                },
                G_OR => (VMOR_MM, y),
                _ => (VMXOR_MM, y),
            };
            emit(s, row, &[result, x, y], setting);
        }
        (G_SELECT, &[mask, on, off]) => {
            let forms = match ty.is_float() {
                true if is_only_stored(s.b.function.features, s.type_of(result)) => {
                    Forms(Some(VMERGE_VVM), None, None)
                }
                true => two(VMERGE_VVM, VFMERGE_VFM),
                false => three(VMERGE_VVM, VMERGE_VXM, VMERGE_VIM),
            };
            let (row, on) = forms.choose(s, on, SIGNED)?;
            emit(s, row, &[result, off, on, mask], setting);
        }
        (G_FMA | G_FMULADD, &[x, y, sum]) => {
            accumulate(s, two(VFMACC_VV, VFMACC_VF), [result, sum, x, y])?
        }
        (G_FNEG, &[x]) => emit(s, VFSGNJN_VV, &[result, x, x], setting),
        (G_FABS, &[x]) => emit(s, VFSGNJX_VV, &[result, x, x], setting),
        (G_FSQRT, &[x]) => emit(s, VFSQRT_V, &[result, x], setting),
        (_, &[x]) => convert(s, opcode, result, x)?,
        (_, &[x, y]) => binary(s, opcode, result, [x, y])?,
        _ => return None,
    }
    Some(())
}

fn binary(s: &mut Selector, opcode: Opcode, result: Operand, [x, y]: [Operand; 2]) -> Option<()> {
    for (sum, other) in [(x, y), (y, x)] {
        if opcode == G_ADD
            && s.b.splat_source(sum.virt()).is_none()
            && let Some(product) = s.foldable(other.virt(), G_MUL)
        {
            let operands = [result, sum, s.operand(product, 1), s.operand(product, 2)];
            return accumulate(s, two(VMACC_VV, VMACC_VX), operands);
        }
    }
    let range = if matches!(opcode, G_SHL | G_LSHR | G_ASHR) { UNSIGNED } else { SIGNED };
    let (forms, x, y) =
        match reversed_forms(opcode).filter(|_| s.b.splat_source(x.virt()).is_some()) {
            Some(reversed) => (reversed, y, x),
            None => (binary_forms(opcode)?, x, y),
        };
    let (row, y) = forms.choose(s, y, range)?;
    emit(s, row, &[result, x, y], setting_of(s, result));
    Some(())
}

fn accumulate(s: &mut Selector, forms: Forms, [result, sum, x, y]: [Operand; 4]) -> Option<()> {
    let (x, y) = if s.b.splat_source(x.virt()).is_some() { (y, x) } else { (x, y) };
    let (row, y) = forms.choose(s, y, SIGNED)?;
    emit(s, row, &[result, sum, x, y], setting_of(s, result));
    Some(())
}

/// A conversion runs under the setting of its narrower side, except for an integer extension.
fn convert(s: &mut Selector, opcode: Opcode, result: Operand, x: Operand) -> Option<()> {
    let step =
        s.type_of(result).lane_bits().ilog2() as i32 - s.type_of(x).lane_bits().ilog2() as i32;
    let narrow = setting_of(s, if step < 0 { result } else { x });
    let rows = match opcode {
        G_ZEXT | G_ANYEXT | G_SEXT => {
            let rows = match opcode {
                G_SEXT => [VSEXT_VF2, VSEXT_VF4, VSEXT_VF8],
                _ => [VZEXT_VF2, VZEXT_VF4, VZEXT_VF8],
            };
            emit(
                s,
                *rows.get(usize::try_from(step - 1).ok()?)?,
                &[result, x],
                setting_of(s, result),
            );
            return Some(());
        }
        G_TRUNC => {
            emit(s, VNSRL_WI, &[result, x, Operand::imm(0)], narrow);
            return Some(());
        }
        G_FPEXT => [VFWCVT_F_F_V; 3],
        G_FPTRUNC => [VFNCVT_F_F_W; 3],
        G_SITOFP => [VFNCVT_F_X_W, VFCVT_F_X_V, VFWCVT_F_X_V],
        G_UITOFP => [VFNCVT_F_XU_W, VFCVT_F_XU_V, VFWCVT_F_XU_V],
        G_FPTOSI => [VFNCVT_RTZ_X_F_W, VFCVT_RTZ_X_F_V, VFWCVT_RTZ_X_F_V],
        G_FPTOUI => [VFNCVT_RTZ_XU_F_W, VFCVT_RTZ_XU_F_V, VFWCVT_RTZ_XU_F_V],
        _ => return None,
    };
    emit(s, *rows.get(usize::try_from(step + 1).ok()?)?, &[result, x], narrow);
    Some(())
}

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
    let plain = || attempts.iter().find_map(|&(forms, x, y)| Some((x, (forms.0?, y))));
    let (x, (row, y)) = with_scalar.or_else(plain)?;
    emit(s, row, &[result, x, y], setting_of(s, x));
    Some(())
}

fn compare_integers(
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
        IntPredicate::Ugt => Forms(None, Some(VMSGTU_VX), Some(VMSGTU_VI)),
        IntPredicate::Sgt => Forms(None, Some(VMSGT_VX), Some(VMSGT_VI)),
        IntPredicate::Uge | IntPredicate::Sge => Forms(None, None, None),
    });
    compare(s, result, forms, inputs)
}

/// Tests for equality are quiet and those for order signal. A strict one of the other kind is made
/// of tests that do as it must.
fn compare_floats(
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
        Ogt => Some(Forms(None, Some(VMFGT_VF), None)),
        Oge => Some(Forms(None, Some(VMFGE_VF), None)),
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
            compare_floats(s, ordered, Ord, [x, y], flags)?;
            let zero = s.b.constant(s.type_of(x), 0);
            let numbers = [x, y].map(|x| s.b.select(ordered.virt(), x.virt(), zero).into());
            compare_floats(s, holds, predicate, numbers, flags | InstFlags::SIGNALING)?;
            emit(s, VMAND_MM, &[result, ordered, holds], setting);
        }
        One => both(VMOR_MM, VMFLT_VV, [x, y], [y, x]),
        Ord => both(VMAND_MM, VMFEQ_VV, [x, x], [y, y]),
        Uno if !is_unsuited => both(VMOR_MM, VMFNE_VV, [x, x], [y, y]),
        Une | Uno | Ueq | Ult | Ule | Ugt | Uge if is_unsuited || predicate != Une => {
            let opposite = s.b.register(ty).into();
            compare_floats(s, opposite, predicate.inverted(), [x, y], flags)?;
            emit(s, VMNAND_MM, &[result, opposite, opposite], setting);
        }
        _ => compare(s, result, [forms(predicate)?, forms(predicate.swapped())?], [x, y])?,
    }
    Some(())
}
