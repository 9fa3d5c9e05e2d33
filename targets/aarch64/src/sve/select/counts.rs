//! Multiples of `vscale`, and sums with them.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand, Type, VirtReg};

use crate::inst::*;

/// How far back the definitions of a multiple are followed.
const DEPTH: u8 = 4;

/// `value` as a factor of `vscale` and a number to add.
pub(super) fn linear(s: &Selector, value: VirtReg) -> Option<(i64, i64)> {
    linear_within(s, value, DEPTH)
}

fn linear_within(s: &Selector, value: VirtReg, depth: u8) -> Option<(i64, i64)> {
    if let Some(number) = s.b.uniform_value(value) {
        return Some((0, number));
    }
    let (opcode, x, y) = match s.b.function.definition(value) {
        (G_VSCALE_TIMES, &[_, factor]) => return Some((factor.small_imm().into(), 0)),
        (opcode @ (G_ADD | G_SUB | G_MUL | G_SHL), &[_, x, y]) => (opcode, x.virt(), y.virt()),
        _ => return None,
    };
    let x = linear_within(s, x, depth.checked_sub(1)?)?;
    let y = linear_within(s, y, depth - 1)?;
    let times = |by: i64| Some((x.0.checked_mul(by)?, x.1.checked_mul(by)?));
    match (opcode, y) {
        (G_ADD, _) => Some((x.0.checked_add(y.0)?, x.1.checked_add(y.1)?)),
        (G_SUB, _) => Some((x.0.checked_sub(y.0)?, x.1.checked_sub(y.1)?)),
        (G_MUL, (0, factor)) => times(factor),
        (G_SHL, (0, count @ 0..32)) => times(1 << count),
        _ => None,
    }
}

pub(super) fn multiple(s: &Selector, value: Operand) -> Option<i64> {
    linear(s, value.virt()).filter(|&(factor, rest)| factor != 0 && rest == 0).map(|found| found.0)
}

/// `factor / unit`, if that is a whole number that six bits hold.
fn in_units(factor: i64, unit: i64) -> Option<Operand> {
    let units = factor / unit;
    (factor % unit == 0 && (-32..32).contains(&units)).then(|| Operand::imm(units as i32))
}

pub(super) fn select(s: &mut Selector, root: InstId) -> Option<()> {
    s.by_caller();
    let opcode = s.opcode(root);
    if !matches!(opcode, G_VSCALE_TIMES | G_SHL | G_MUL | G_ADD | G_PTR_ADD) {
        return None;
    }
    let result = s.operand(root, 0);
    (s.type_of(result).without_pointers() == Type::I64).then_some(())?;
    if matches!(opcode, G_ADD | G_PTR_ADD) {
        let (x, y) = (s.operand(root, 1), s.operand(root, 2));
        let (x, factor) =
            multiple(s, y).map(|by| (x, by)).or_else(|| Some((y, multiple(s, x)?)))?;
        let rows = [(ADDVL, 16), (ADDPL, 2)].into_iter();
        let (row, units) =
            rows.filter_map(|(row, unit)| Some((row, in_units(factor, unit)?))).next()?;
        s.emit(row, &[result, x, units]);
        return Some(());
    }
    match multiple(s, result)? {
        2 => s.emit(CNTD, &[result]),
        4 => s.emit(CNTW, &[result]),
        8 => s.emit(CNTH, &[result]),
        factor => match in_units(factor, 16) {
            Some(vectors) => s.emit(RDVL, &[result, vectors]),
            None if opcode == G_VSCALE_TIMES => {
                let twice = s.b.value(CNTD, Type::I64, []);
                let product = if factor == 1 { twice } else { s.b.mul(twice, factor) };
                s.emit(LSRI_X, &[result, product.into(), Operand::imm(1)]);
            }
            None => return None,
        },
    }
    Some(())
}
