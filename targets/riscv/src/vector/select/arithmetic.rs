//! Lane-wise arithmetic, logic and selection.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Opcode, Operand};

use super::forms::{
    Forms, SIGNED, UNSIGNED, only_scalar, only_vector, scalar_or_immediate, three, two,
};
use super::{compare, convert, emit, setting_of};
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
        G_SUB => Some(scalar_or_immediate(VRSUB_VX, VRSUB_VI)),
        G_FSUB => Some(only_scalar(VFRSUB_VF)),
        G_FDIV => Some(only_scalar(VFRDIV_VF)),
        _ if opcode == G_PTR_ADD || opcode.commutes() => binary_forms(opcode),
        _ => None,
    }
}

pub(super) fn select(s: &mut Selector, root: InstId, operands: &[Operand]) -> Option<()> {
    let (opcode, result) = (s.opcode(root), operands[0]);
    let (ty, setting) = (s.type_of(result), setting_of(s, result));
    match (opcode, &operands[1..]) {
        (G_ICMP, &[predicate, x, y]) => {
            compare::integers(s, result, predicate.int_predicate(), [x, y])?
        }
        (G_FCMP, &[predicate, x, y]) => {
            let flags = s.b.function.insts[root].flags;
            compare::floats(s, result, predicate.float_predicate(), [x, y], flags)?;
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
                    only_vector(VMERGE_VVM)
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
        (_, &[x]) => convert::select(s, opcode, result, x)?,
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
