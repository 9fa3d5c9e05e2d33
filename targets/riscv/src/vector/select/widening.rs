//! Arithmetic that extends its operands or truncates its result as it goes.
//!
//! These instructions run under the setting of their narrow side.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, Opcode, Operand, Type, VirtReg};

use super::forms::{Forms, UNSIGNED, three, two};
use super::{emit, scalar_operand, setting_of};
use crate::inst::*;
use crate::vector::setting::{Setting, is_only_stored};

/// An operand that is the extension of one of half the width.
#[derive(Clone, Copy)]
enum Narrow {
    /// At most half, in fact.
    Vector(VirtReg),
    Scalar(VirtReg),
    Number(i64),
}

/// The extensions of the two operands, and the rows for them.
type Rows = &'static [([Opcode; 2], Forms)];

const SUMS: Rows = &[
    ([G_ZEXT; 2], two(VWADDU_VV, VWADDU_VX)),
    ([G_SEXT; 2], two(VWADD_VV, VWADD_VX)),
    ([G_FPEXT; 2], two(VFWADD_VV, VFWADD_VF)),
];
const DIFFERENCES: Rows = &[
    ([G_ZEXT; 2], two(VWSUBU_VV, VWSUBU_VX)),
    ([G_SEXT; 2], two(VWSUB_VV, VWSUB_VX)),
    ([G_FPEXT; 2], two(VFWSUB_VV, VFWSUB_VF)),
];
const PRODUCTS: Rows = &[
    ([G_ZEXT; 2], two(VWMULU_VV, VWMULU_VX)),
    ([G_SEXT; 2], two(VWMUL_VV, VWMUL_VX)),
    ([G_SEXT, G_ZEXT], two(VWMULSU_VV, VWMULSU_VX)),
    ([G_FPEXT; 2], two(VFWMUL_VV, VFWMUL_VF)),
];
const ADDED_PRODUCTS: Rows = &[
    ([G_ZEXT; 2], two(VWMACCU_VV, VWMACCU_VX)),
    ([G_SEXT; 2], two(VWMACC_VV, VWMACC_VX)),
    ([G_ZEXT, G_SEXT], two(VWMACCSU_VV, VWMACCSU_VX)),
    ([G_FPEXT; 2], two(VFWMACC_VV, VFWMACC_VF)),
];

/// The rows whose first operand is wide already.
const WIDE_SUMS: [(Opcode, Opcode); 3] =
    [(G_ZEXT, VWADDU_WV_TIED), (G_SEXT, VWADD_WV_TIED), (G_FPEXT, VFWADD_WV_TIED)];
const WIDE_DIFFERENCES: [(Opcode, Opcode); 3] =
    [(G_ZEXT, VWSUBU_WV_TIED), (G_SEXT, VWSUB_WV_TIED), (G_FPEXT, VFWSUB_WV_TIED)];

/// Emits nothing unless it succeeds.
pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    let result = operands[0];
    match (opcode, &operands[1..]) {
        (G_TRUNC, &[x]) => shift_and_narrow(s, result, x),
        (G_ADD | G_FADD, &[x, y]) => [[x, y], [y, x]]
            .into_iter()
            .find_map(|[sum, other]| {
                let product = s.foldable(other.virt(), G_MUL)?;
                let factors = [1, 2].map(|position| s.operand(product, position));
                commuting(s, ADDED_PRODUCTS, &[result, sum], factors)
            })
            .or_else(|| commuting(s, SUMS, &[result], [x, y]))
            .or_else(|| second_narrow(s, WIDE_SUMS, [result, x, y]))
            .or_else(|| second_narrow(s, WIDE_SUMS, [result, y, x])),
        (G_SUB | G_FSUB, &[x, y]) => both_narrow(s, DIFFERENCES, &[result], [x, y])
            .or_else(|| second_narrow(s, WIDE_DIFFERENCES, [result, x, y])),
        (G_MUL | G_FMUL, &[x, y]) => commuting(s, PRODUCTS, &[result], [x, y]),
        (G_FMA | G_FMULADD, &[x, y, sum]) => commuting(s, ADDED_PRODUCTS, &[result, sum], [x, y]),
        _ => None,
    }
}

/// `ty` with lanes of half the width, if registers hold that.
fn half_of(s: &Selector, ty: Type) -> Option<Type> {
    let element = match ty.element() {
        Type::F64 => Type::F32,
        Type::F32 => Type::HALF,
        Type::I16 | Type::I32 | Type::I64 => Type::int(ty.lane_bits() / 2),
        _ => return None,
    };
    let half = ty.with_element(element);
    (s.b.context.legality.holds(half) && !is_only_stored(s.b.function.features, half))
        .then_some(half)
}

fn narrow(s: &Selector, wide: Operand, extension: Opcode, half: Type) -> Option<Narrow> {
    let source = |value: VirtReg| {
        let inst = &s.b.function.insts[s.b.function.registers[value].def];
        let (found, &[_, source]) = s.b.function.definition(value) else { return None };
        (found == extension && !inst.flags.contains(InstFlags::STRICT)).then(|| source.virt())
    };
    let Some(scalar) = s.b.splat_source(wide.virt()) else {
        let vector = source(wide.virt()).filter(|&vector| s.b.type_of(vector).lane_bits() > 1)?;
        // An extension by more than a step is done again by less, so the original must go.
        let is_worthwhile = match s.b.type_of(vector) == half {
            true => s.nearby_definition(wide.virt()).is_some(),
            false => s.foldable(wide.virt(), extension).is_some(),
        };
        return is_worthwhile.then_some(Narrow::Vector(vector));
    };
    let bound = 1 << half.lane_bits();
    match (s.b.uniform_value(scalar), extension) {
        (Some(number), G_ZEXT) => (0..bound).contains(&number).then_some(Narrow::Number(number)),
        (Some(number), G_SEXT) => {
            (-bound / 2..bound / 2).contains(&number).then_some(Narrow::Number(number))
        }
        // An instruction reads only the low bits of a general register.
        (_, G_ZEXT | G_SEXT) => {
            let fits = s.b.type_of(source(scalar)?).lane_bits() <= half.lane_bits();
            fits.then_some(Narrow::Scalar(scalar))
        }
        _ => source(scalar).filter(|&x| s.b.type_of(x) == half.element()).map(Narrow::Scalar),
    }
}

fn commuting(s: &mut Selector, rows: Rows, first: &[Operand], [x, y]: [Operand; 2]) -> Option<()> {
    both_narrow(s, rows, first, [x, y]).or_else(|| both_narrow(s, rows, first, [y, x]))
}

/// `first` is the result, and the sum if the rows take one.
fn both_narrow(
    s: &mut Selector,
    rows: Rows,
    first: &[Operand],
    [x, y]: [Operand; 2],
) -> Option<()> {
    let half = half_of(s, s.type_of(first[0]))?;
    let (extensions, forms, x, y) = rows.iter().find_map(|&(extensions, forms)| {
        let Narrow::Vector(x) = narrow(s, x, extensions[0], half)? else { return None };
        Some((extensions, forms, x, narrow(s, y, extensions[1], half)?))
    })?;
    let x = s.b.cast(extensions[0], half, x).into();
    let (row, y) = match y {
        Narrow::Vector(y) => (forms.vector?, s.b.cast(extensions[1], half, y).into()),
        Narrow::Scalar(y) => (forms.scalar?, y.into()),
        Narrow::Number(number) => {
            let y = s.b.constant(half.element(), number);
            (forms.scalar?, scalar_operand(s, y))
        }
    };
    emit(s, row, &[first, &[x, y]].concat(), Setting::of(s.b.function.features, half));
    Some(())
}

fn second_narrow(
    s: &mut Selector,
    rows: [(Opcode, Opcode); 3],
    [result, x, y]: [Operand; 3],
) -> Option<()> {
    let half = half_of(s, s.type_of(result)).filter(|_| s.b.splat_source(x.virt()).is_none())?;
    let (row, y) = rows.into_iter().find_map(|(extension, row)| {
        let Narrow::Vector(y) = narrow(s, y, extension, half)? else { return None };
        (s.b.type_of(y) == half).then_some((row, y.into()))
    })?;
    emit(s, row, &[result, x, y], setting_of(s, y));
    Some(())
}

fn shift_and_narrow(s: &mut Selector, result: Operand, shifted: Operand) -> Option<()> {
    let rows = [
        (G_LSHR, three(VNSRL_WV, VNSRL_WX, VNSRL_WI)),
        (G_ASHR, three(VNSRA_WV, VNSRA_WX, VNSRA_WI)),
    ];
    let (shift, forms) = rows
        .into_iter()
        .find_map(|(opcode, forms)| Some((s.foldable(shifted.virt(), opcode)?, forms)))?;
    let ([x, count], half) = ([1, 2].map(|at| s.operand(shift, at)), s.type_of(result));
    let (row, count) = match (s.b.splat_source(count.virt()), s.b.function.definition(count.virt()))
    {
        (Some(scalar), _) => forms.of_scalar(s, scalar, UNSIGNED)?,
        (_, (G_ZEXT | G_SEXT, &[_, narrow])) if s.type_of(narrow) == half => {
            (forms.vector?, narrow)
        }
        _ => return None,
    };
    emit(s, row, &[result, x, count], setting_of(s, result));
    Some(())
}
