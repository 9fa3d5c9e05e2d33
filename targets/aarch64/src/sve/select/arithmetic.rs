//! Lane-wise arithmetic, logic and selection.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand, Type};

use super::{compare, complemented, copy, every_element, everywhere, folded, repeated_bitmask};
use crate::feature;
use crate::inst::*;
use crate::sve::{Family, from_bytes, from_halves, from_words, is_mask, is_packed};

fn unary_rows(opcode: Opcode) -> Option<Family> {
    Some(match opcode {
        G_ABS => from_bytes(Z_ABS_B),
        G_CTLZ => from_bytes(Z_CLZ_B),
        G_CTPOP => from_bytes(Z_CNT_B),
        G_BITREVERSE => from_bytes(Z_RBIT_B),
        G_BSWAP => from_halves(Z_REVB_H),
        G_FABS => from_halves(Z_FABS_H),
        G_FNEG => from_halves(Z_FNEG_H),
        G_FSQRT => from_halves(Z_FSQRT_H),
        G_FFLOOR => from_halves(Z_FRINTM_H),
        G_FCEIL => from_halves(Z_FRINTP_H),
        G_FTRUNC => from_halves(Z_FRINTZ_H),
        G_FRINT => from_halves(Z_FRINTX_H),
        G_FNEARBYINT => from_halves(Z_FRINTI_H),
        G_FROUND => from_halves(Z_FRINTA_H),
        G_FROUNDEVEN => from_halves(Z_FRINTN_H),
        _ => return None,
    })
}

/// The row that takes no predicate and ties nothing.
fn plain_row(s: &Selector, opcode: Opcode, ty: Type) -> Option<Opcode> {
    let rows = match opcode {
        G_AND => return Some(Z_AND),
        G_OR => return Some(Z_ORR),
        G_XOR => return Some(Z_EOR),
        G_ADD | G_PTR_ADD => from_bytes(Z_ADD_B),
        G_SUB => from_bytes(Z_SUB_B),
        G_SADDSAT => from_bytes(Z_SQADD_B),
        G_UADDSAT => from_bytes(Z_UQADD_B),
        G_SSUBSAT => from_bytes(Z_SQSUB_B),
        G_USUBSAT => from_bytes(Z_UQSUB_B),
        // What lies between unpacked floats must raise no exception.
        G_FADD if is_packed(ty) => from_halves(Z_FADD_H),
        G_FSUB if is_packed(ty) => from_halves(Z_FSUB_H),
        G_FMUL if is_packed(ty) => from_halves(Z_FMUL_H),
        G_MUL if s.has(feature::SVE2) => from_bytes(Z_MUL_B),
        G_SMULH if s.has(feature::SVE2) => from_bytes(Z_SMULH_B),
        G_UMULH if s.has(feature::SVE2) => from_bytes(Z_UMULH_B),
        _ => return None,
    };
    Some(rows.for_elements(ty))
}

/// The rows that keep their first operand in the lanes that are off.
fn merging_rows(opcode: Opcode) -> Option<Family> {
    Some(match opcode {
        G_ADD => from_bytes(Z_ADDM_B),
        G_SUB => from_bytes(Z_SUBM_B),
        G_MUL => from_bytes(Z_MULM_B),
        G_SMULH => from_bytes(Z_SMULHM_B),
        G_UMULH => from_bytes(Z_UMULHM_B),
        G_SDIV => from_words(Z_SDIVM_S),
        G_UDIV => from_words(Z_UDIVM_S),
        G_AND => from_bytes(Z_ANDM_B),
        G_OR => from_bytes(Z_ORRM_B),
        G_XOR => from_bytes(Z_EORM_B),
        G_SHL => from_bytes(Z_LSLM_B),
        G_LSHR => from_bytes(Z_LSRM_B),
        G_ASHR => from_bytes(Z_ASRM_B),
        G_SMIN => from_bytes(Z_SMINM_B),
        G_SMAX => from_bytes(Z_SMAXM_B),
        G_UMIN => from_bytes(Z_UMINM_B),
        G_UMAX => from_bytes(Z_UMAXM_B),
        G_UAVGCEIL => from_bytes(Z_URHADDM_B),
        G_FADD => from_halves(Z_FADDM_H),
        G_FSUB => from_halves(Z_FSUBM_H),
        G_FMUL => from_halves(Z_FMULM_H),
        G_FDIV => from_halves(Z_FDIVM_H),
        G_FMINNUM => from_halves(Z_FMINNMM_H),
        G_FMAXNUM => from_halves(Z_FMAXNMM_H),
        G_FMINIMUM => from_halves(Z_FMINM_H),
        G_FMAXIMUM => from_halves(Z_FMAXM_H),
        _ => return None,
    })
}

/// The row and its immediate, for a second operand with `number` in every lane.
fn immediate_row(opcode: Opcode, ty: Type, number: i64) -> Option<(Opcode, Operand)> {
    let unsigned = number as u64 & u64::MAX >> (64 - ty.lane_bits());
    let is_count = (1..ty.lane_bits().into()).contains(&number);
    let (is_signed_byte, is_byte) = (i8::try_from(number).is_ok(), unsigned < 256);
    let (first, number) = match opcode {
        G_AND => return Some((Z_ANDI, repeated_bitmask(number, ty)?)),
        G_OR => return Some((Z_ORRI, repeated_bitmask(number, ty)?)),
        G_XOR => return Some((Z_EORI, repeated_bitmask(number, ty)?)),
        G_ADD | G_PTR_ADD if is_byte => (Z_ADDI_B, unsigned as i64),
        G_ADD | G_PTR_ADD if (-255..0).contains(&number) => (Z_SUBI_B, -number),
        G_SUB => return immediate_row(G_ADD, ty, number.checked_neg()?),
        G_SHL if is_count => (Z_LSLI_B, number),
        G_LSHR if is_count => (Z_LSRI_B, number),
        G_ASHR if is_count => (Z_ASRI_B, number),
        G_MUL if is_signed_byte => (Z_MULI_B, number),
        G_SMIN if is_signed_byte => (Z_SMINI_B, number),
        G_SMAX if is_signed_byte => (Z_SMAXI_B, number),
        G_UMIN if is_byte => (Z_UMINI_B, unsigned as i64),
        G_UMAX if is_byte => (Z_UMAXI_B, unsigned as i64),
        _ => return None,
    };
    Some((from_bytes(first).for_elements(ty), Operand::imm(number as i32)))
}

/// Whether a destructive instruction can overwrite `value` without a copy.
fn is_spare(s: &Selector, value: Operand) -> bool {
    s.sole_definition(value.virt()).is_some()
}

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    s.by_caller();
    let (result, ty) = (operands[0], s.type_of(operands[0]));
    match (opcode, &operands[1..]) {
        (G_SELECT, &[mask, on, off]) => choose(s, result, mask, [on, off]),
        (_, &[x, y]) if is_mask(ty) => logic(s, opcode, result, [x, y])?,
        (G_FMA | G_FMULADD, &[x, y, sum]) => {
            let negated = [[x, y], [y, x]]
                .into_iter()
                .find_map(|[x, y]| folded(s, x, G_FNEG).map(|[x]| [x, y]));
            let rows = if negated.is_some() { [Z_FMLS_H, Z_FMSB_H] } else { [Z_FMLA_H, Z_FMAD_H] };
            multiply_add(s, rows.map(from_halves), result, negated.unwrap_or([x, y]), sum);
        }
        (_, &[x]) => {
            let all = every_element(s, ty);
            s.emit(unary_rows(opcode)?.for_elements(ty), &[result, all, x]);
        }
        (_, &[x, y]) => binary(s, opcode, result, [x, y])?,
        _ => return None,
    }
    Some(())
}

fn binary(s: &mut Selector, opcode: Opcode, result: Operand, [x, y]: [Operand; 2]) -> Option<()> {
    let ty = s.type_of(result);
    let orders = [[x, y], [y, x]].into_iter().take(1 + usize::from(opcode.commutes()));
    for [x, y] in orders.clone() {
        let number = s.b.uniform_value(y.virt()).filter(|_| !ty.is_float());
        if let Some((row, number)) = number.and_then(|number| immediate_row(opcode, ty, number)) {
            s.emit(row, &[result, x, number]);
            return Some(());
        } else if opcode == G_XOR && number == Some(-1) {
            let all = everywhere(s);
            s.emit(Z_NOT_D, &[result, all, x]);
            return Some(());
        }
    }
    for [x, y] in orders {
        if let (G_ADD | G_SUB, Some(factors)) = (opcode, folded(s, y, G_MUL)) {
            let rows = if opcode == G_ADD { [Z_MLA_B, Z_MAD_B] } else { [Z_MLS_B, Z_MSB_B] };
            multiply_add(s, rows.map(from_bytes), result, factors, x);
            return Some(());
        } else if let (G_AND, Some(y)) = (opcode, complemented(s, y)) {
            s.emit(Z_BIC, &[result, x, y]);
            return Some(());
        }
    }
    match (opcode, s.b.uniform_value(x.virt()), plain_row(s, opcode, ty)) {
        (G_SUB, Some(0), _) => {
            let all = everywhere(s);
            s.emit(from_bytes(Z_NEG_B).for_elements(ty), &[result, all, y]);
        }
        (G_SUB, Some(number @ 0..256), _) => {
            let number = Operand::imm(number as i32);
            s.emit(from_bytes(Z_SUBRI_B).for_elements(ty), &[result, y, number]);
        }
        (.., Some(row)) => s.emit(row, &[result, x, y]),
        _ => {
            let [x, y] = if opcode.commutes() && !is_spare(s, x) { [y, x] } else { [x, y] };
            let all = every_element(s, ty);
            s.emit(merging_rows(opcode)?.for_elements(ty), &[result, x, all, y]);
        }
    }
    Some(())
}

/// The first rows overwrite the sum, and the second a factor.
fn multiply_add(
    s: &mut Selector,
    [into_sum, into_factor]: [Family; 2],
    result: Operand,
    [x, y]: [Operand; 2],
    sum: Operand,
) {
    let ty = s.type_of(result);
    let ([x, y], all) = (if is_spare(s, x) { [x, y] } else { [y, x] }, every_element(s, ty));
    if is_spare(s, x) && !is_spare(s, sum) {
        s.emit(into_factor.for_elements(ty), &[result, x, all, y, sum]);
    } else {
        s.emit(into_sum.for_elements(ty), &[result, sum, all, x, y]);
    }
}

fn choose(s: &mut Selector, result: Operand, mask: Operand, [on, off]: [Operand; 2]) {
    let ty = s.type_of(result);
    if is_mask(ty) {
        return s.emit(P_SEL, &[result, mask, on, off]);
    }
    let is_zero = s.b.known_lane(off.virt(), 0).and_then(|lane| s.b.bits_of(lane));
    let is_zero = is_zero.is_some_and(|bits| bits.word(0) == 0);
    // A load clears the lanes that are off.
    if let (G_VP_LOAD | G_VP_GATHER, [.., own, _]) = s.b.function.definition(on.virt())
        && is_zero
        && own.virt() == mask.virt()
    {
        return copy(s, result, on);
    }
    if let Some(number) = s.b.uniform_value(on.virt()).and_then(|on| i8::try_from(on).ok())
        && is_zero
        && ty.is_int()
    {
        let row = from_bytes(Z_CPYI_B).for_containers(ty);
        return s.emit(row, &[result, mask, Operand::imm(number.into())]);
    }
    if let Some(inst) = s.sole_definition(on.virt()).filter(|_| is_packed(ty))
        && let Some(rows) = merging_rows(s.opcode(inst))
    {
        let [x, y] = [1, 2].map(|position| s.operand(inst, position));
        let is_kept = |operand: Operand| operand.virt() == off.virt();
        if is_kept(x) || is_kept(y) && s.opcode(inst).commutes() {
            let other = if is_kept(x) { y } else { x };
            return s.emit(rows.for_elements(ty), &[result, off, mask, other]);
        }
    }
    s.emit(from_bytes(Z_SEL_B).for_containers(ty), &[result, mask, on, off]);
}

/// One operand can often be the governing predicate.
fn logic(s: &mut Selector, opcode: Opcode, result: Operand, [x, y]: [Operand; 2]) -> Option<()> {
    match opcode {
        G_AND | G_MUL => {
            for [x, y] in [[x, y], [y, x]] {
                if let Some(comparison) = s.foldable(y.virt(), G_ICMP) {
                    return compare::select(s, result, comparison, Some(x));
                } else if let Some(y) = complemented(s, y) {
                    s.emit(P_BIC, &[result, x, x, y]);
                    return Some(());
                }
            }
            s.emit(P_AND, &[result, x, y, y]);
        }
        G_OR => s.emit(P_SEL, &[result, x, x, y]),
        _ => {
            let all = everywhere(s);
            let y = if s.is_number(y, -1) { all } else { y };
            s.emit(P_EOR, &[result, all, x, y]);
        }
    }
    Some(())
}
