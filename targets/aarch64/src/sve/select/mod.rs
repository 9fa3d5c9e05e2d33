//! Selects the instructions on scalable vectors, and those that count their lanes.
//!
//! An instruction that needs a predicate and has none gets the constant with every lane set, which
//! the selector makes once in a block.

mod arithmetic;
mod compare;
mod convert;
mod counts;
mod lanes;
mod memory;

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Opcode, Operand, Type};
use smallvec::SmallVec;

/// Whether `root` was selected, or `None` if it is left to the other rules.
pub(crate) fn select(s: &mut Selector, root: InstId) -> Option<bool> {
    let (opcode, operands) = (s.opcode(root), s.b.function.operands_of(root));
    let mut values = operands.iter().take(2).filter_map(|operand| operand.as_virt());
    if opcode.shape() == "*" || !values.any(|value| s.b.type_of(value).is_scalable()) {
        return counts::select(s, root).map(|()| true);
    }
    let operands = SmallVec::<[_; 8]>::from_slice(operands);
    let selected = match opcode {
        _ if s.access().ty != Type::NONE => memory::select(s, opcode, &operands),
        G_ICMP | G_FCMP => compare::select(s, operands[0], root, None),
        _ if opcode.is_within(G_TRUNC, G_UITOFP) => {
            convert::select(s, opcode, operands[0], operands[1])
        }
        _ if opcode.is_lanewise() => arithmetic::select(s, opcode, &operands),
        _ => lanes::select(s, opcode, &operands),
    };
    Some(selected.is_some())
}

fn everywhere(s: &mut Selector) -> Operand {
    super::everywhere(&mut s.b).into()
}

fn every_element(s: &mut Selector, ty: Type) -> Operand {
    super::every_element(&mut s.b, ty).into()
}

fn copy(s: &mut Selector, result: Operand, value: Operand) {
    s.b.emit(COPY, &[result, value.virt().into()]);
}

/// The operands of the definition of `value`, if that has `opcode` and can be folded.
fn folded<const N: usize>(s: &Selector, value: Operand, opcode: Opcode) -> Option<[Operand; N]> {
    let inst = s.foldable(value.virt(), opcode)?;
    s.b.function.operands_of(inst)[1..].try_into().ok()
}

/// What `value` is the complement of, if that can be folded.
fn complemented(s: &Selector, value: Operand) -> Option<Operand> {
    let (original, is_complement) = s.without_negation(value);
    is_complement.then_some(original)
}

/// The logical immediate that has `number` in each element of `ty`.
fn repeated_bitmask(number: i64, ty: Type) -> Option<Operand> {
    let ones = u64::MAX >> (64 - ty.lane_bits());
    crate::operands::bitmask((number as u64 & ones) * (u64::MAX / ones), 64)
}
