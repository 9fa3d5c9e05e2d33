//! Rewrites of floating-point arithmetic that change no result but the sign of a NaN, or a
//! rounding that the IR lets go.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, Type, VirtReg};

use crate::{Builder, Op};

fn negated(b: &Builder, value: VirtReg) -> Option<VirtReg> {
    match b.function.definition(value) {
        (G_FNEG, &[_, x]) => Some(x.virt()),
        _ => None,
    }
}

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if op.flags.contains(InstFlags::STRICT) {
        return None;
    }
    b.flags = op.flags;
    let [x, y] = op.take();
    if let Some(fused) = contracted(b, op) {
        return Some(fused);
    }
    match (op.opcode, negated(b, x), negated(b, y)) {
        (G_FADD, _, Some(y)) => Some(b.binary(G_FSUB, x, y)),
        (G_FADD, Some(x), _) => Some(b.binary(G_FSUB, y, x)),
        (G_FSUB, _, Some(y)) => Some(b.binary(G_FADD, x, y)),
        (G_FMUL, ..) if is_two(b, y) => Some(b.binary(G_FADD, x, x)),
        (G_FMULADD, None, Some(_)) if b.context.legality.ends_legal(G_FMULADD, op.a) => {
            // Selection looks for a negation in the first factor.
            Some(b.value(G_FMULADD, op.a, [y, x, op.inputs[2]].map(Into::into)))
        }
        (G_FMULADD, ..) => unfused(b, op),
        _ => None,
    }
}

/// A product and the sum that takes it, if both may be rounded as one.
fn contracted(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let product = |b: &Builder, value: VirtReg| match b.function.definition(value) {
        (G_FMUL, &[_, x, y]) => {
            let flags = b.function.insts[b.function.registers[value].def].flags;
            (flags & (InstFlags::CONTRACT | InstFlags::STRICT) == InstFlags::CONTRACT)
                .then(|| [x.virt(), y.virt()])
        }
        _ => None,
    };
    if !matches!(op.opcode, G_FADD | G_FSUB)
        || !op.flags.contains(InstFlags::CONTRACT)
        || !b.context.legality.ends_legal(G_FMULADD, op.a)
        || op.opcode == G_FSUB && !b.context.legality.ends_legal(G_FNEG, op.a)
    {
        return None;
    }
    let [left, right] = op.take();
    let ([mut x, y], sum) = match product(b, right) {
        Some(factors) => (factors, left),
        None => (product(b, left).filter(|_| op.opcode == G_FADD)?, right),
    };
    if op.opcode == G_FSUB {
        x = b.value(G_FNEG, op.a, [x.into()]);
    }
    Some(b.value(G_FMULADD, op.a, [x, y, sum].map(Into::into)))
}

fn is_two(b: &Builder, value: VirtReg) -> bool {
    let two = match b.type_of(value) {
        Type::F32 => 2f32.to_bits().into(),
        Type::F64 => 2f64.to_bits(),
        _ => return false,
    };
    b.bits_of(value).is_some_and(|bits| bits.word(0) == two)
}

/// Where the product is rounded anyway, a negation of any operand becomes a subtraction.
fn unfused(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let legality = b.context.legality;
    if !legality.holds(op.a)
        || legality.supports(G_FMULADD, op.a)
        || !legality.supports(G_FMUL, op.a)
    {
        return None;
    }
    let [x, y, z] = op.take();
    let [(x, minus_x), (y, minus_y)] =
        [x, y].map(|it| negated(b, it).map_or((it, false), |it| (it, true)));
    let product = b.binary(G_FMUL, x, y);
    Some(match negated(b, z) {
        _ if minus_x != minus_y => b.binary(G_FSUB, z, product),
        Some(z) => b.binary(G_FSUB, product, z),
        None => b.binary(G_FADD, product, z),
    })
}
