//! Rewrites that look at an instruction together with the definitions of its operands.

use lanewright_mir::opcode::*;
use lanewright_mir::{Function, InstId, IntPredicate, Type, VirtReg};
use smallvec::smallvec;

use super::{divide, float, scalar, vector};
use crate::{Builder, Op, Results};

/// Moves a floating operand to the right, where later patterns look for it.
#[inline]
pub(super) fn put_constant_last(function: &mut Function, inst: InstId) {
    let opcode = function.insts[inst].opcode;
    if opcode != G_ICMP && !opcode.commutes() {
        return;
    }
    let operands = &mut function.operands[function.insts[inst].operands.range()];
    let [.., before, left, right] = operands else { return };
    if function.registers[left.virt()].floats && !function.registers[right.virt()].floats {
        std::mem::swap(left, right);
        if opcode == G_ICMP {
            *before = before.int_predicate().swapped().into();
        }
    }
}

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Option<Results> {
    let is_vector = op.a.is_vector();
    let result = match op.opcode {
        G_MUL if is_vector => divide::by_constant(b, op)
            .or_else(|| vector::shifted_product(b, op))
            .or_else(|| vector::narrow_product(b, op)),
        G_MUL | G_UDIV | G_UREM | G_SDIV | G_SREM => divide::by_constant(b, op),
        G_TRUNC if is_vector => cast_of_extension(b, op).or_else(|| vector::truncation(b, op)),
        G_ABS if is_vector => vector::distance(b, op),
        G_ADD if is_vector => vector::count_of_mask(b, op),
        G_TRUNC | G_ZEXT | G_SEXT => cast_of_extension(b, op),
        G_ICMP => test_of_extended_truth(b, op).or_else(|| scalar::comparison(b, op)),
        G_SELECT if is_vector => vector::masked_step(b, op),
        G_SELECT => scalar::junction(b, op),
        G_FADD | G_FSUB | G_FMUL | G_FMULADD => float::rewrite(b, op),
        G_XOR => negated_comparison(b, op),
        G_SHUFFLE_VECTOR => vector::splat(b, op),
        G_INSERT_VECTOR_ELT => vector::build(b, op),
        G_GATHER | G_SCATTER => return vector::common_base(b, op),
        _ => None,
    };
    Some(smallvec![result?])
}

fn cast_of_extension(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (inner @ (G_ZEXT | G_SEXT), &[_, source]) = b.function.definition(op.inputs[0]) else {
        return None;
    };
    (matches!(op.opcode, G_TRUNC | G_SEXT) || op.opcode == inner)
        .then(|| b.fit(inner, op.a, source.virt()))
}

/// `zext(c) != 0` is `c`, which is how C spells a condition that it has already computed.
fn test_of_extended_truth(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [x, y] = op.take();
    let (G_ZEXT | G_SEXT, &[_, truth]) = b.function.definition(x) else { return None };
    if b.type_of(truth.virt()).element() != Type::I1 || b.uniform_value(y) != Some(0) {
        return None;
    }
    match op.operands[1].int_predicate() {
        IntPredicate::Ne => Some(truth.virt()),
        IntPredicate::Eq => Some(invert(b, truth.virt()).unwrap_or_else(|| b.not(truth.virt()))),
        _ => None,
    }
}

fn negated_comparison(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [x, y] = op.take();
    if b.uniform_value(y) == Some(-1) { invert(b, x) } else { None }
}

/// The opposite of a scalar integer comparison or of a negation.
fn invert(b: &mut Builder, truth: VirtReg) -> Option<VirtReg> {
    match b.function.definition(truth) {
        (G_ICMP, &[_, predicate, x, y]) if b.type_of(truth) == Type::I1 => {
            Some(b.icmp(predicate.int_predicate().inverted(), x.virt(), y.virt()))
        }
        (G_XOR, &[_, x, y]) if b.uniform_value(y.virt()) == Some(-1) => Some(x.virt()),
        _ => None,
    }
}
