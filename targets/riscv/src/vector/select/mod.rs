//! Selects vector instructions.
//!
//! The types only decide an instruction's setting, so one table entry serves them all. An operand
//! that is a splat becomes a scalar register or an immediate wherever a row takes one.

mod arithmetic;
mod compare;
mod convert;
mod forms;
mod lanes;
mod memory;
mod widening;

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Opcode, Operand, Type, VirtReg};
use smallvec::SmallVec;

use super::setting::{Length, Setting, tie_old_values, under};
use crate::reg;

/// Whether `root` is a generic instruction on vectors.
#[inline]
pub(crate) fn concerns(s: &Selector, root: InstId) -> bool {
    let operands = s.b.function.operands_of(root).iter().take(3);
    s.opcode(root).shape() != "*"
        && operands
            .filter_map(|operand| operand.as_virt())
            .any(|value| s.b.type_of(value).is_vector())
}

pub(crate) fn select(s: &mut Selector, root: InstId) -> bool {
    let (opcode, operands) =
        (s.opcode(root), SmallVec::<[_; 8]>::from_slice(s.b.function.operands_of(root)));
    s.by_caller();
    let selected = match opcode {
        _ if s.access().ty != Type::NONE => memory::select(s, opcode, &operands),
        _ if opcode.is_lanewise() => widening::select(s, opcode, &operands)
            .or_else(|| arithmetic::select(s, root, &operands)),
        _ => lanes::select(s, opcode, &operands),
    };
    selected.is_some()
}

/// For all lanes of `vector`.
fn setting_of(s: &Selector, vector: Operand) -> Setting {
    Setting::of(s.b.function.features, s.type_of(vector))
}

/// For the lanes of `vector` below `length`.
fn limited(s: &Selector, vector: Operand, length: Operand) -> Setting {
    match Length::of(&s.b, length.virt()) {
        Length::Whole => setting_of(s, vector),
        length => Setting { length, ..setting_of(s, vector) },
    }
}

#[track_caller]
fn emit(s: &mut Selector, opcode: Opcode, operands: &[Operand], setting: Setting) {
    emit_with(s, opcode, operands, setting, None, None);
}

/// The same with an `old` value for the lanes that are not written, or under a `mask`.
#[track_caller]
fn emit_with(
    s: &mut Selector,
    opcode: Opcode,
    operands: &[Operand],
    setting: Setting,
    old: Option<Operand>,
    mask: Option<Operand>,
) {
    let mask = mask.filter(|&mask| !s.is_number(mask, -1)).map(|mask| under(mask.virt()));
    let mut all = SmallVec::<[Operand; 16]>::from_slice(operands);
    all.extend(setting.operands().into_iter().chain(old).chain(mask));
    s.by_caller();
    s.emit(opcode, &all);
    if old.is_some() {
        let inst = s.b.function.registers[operands[0].virt()].def;
        tie_old_values(s.b.function, inst, 1);
    }
}

/// Emits an instruction that defines a new register of `ty`, and returns that.
#[track_caller]
fn compute(
    s: &mut Selector,
    opcode: Opcode,
    ty: Type,
    uses: &[Operand],
    setting: Setting,
) -> Operand {
    let result = s.b.register(ty).into();
    emit(s, opcode, &[&[result], uses].concat(), setting);
    result
}

fn scalar_operand(s: &Selector, scalar: VirtReg) -> Operand {
    if s.b.uniform_value(scalar) == Some(0) { reg::ZERO.into() } else { scalar.into() }
}
