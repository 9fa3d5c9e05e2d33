//! Does an operation on wider integers or floats and narrows the result.
//!
//! The same code promotes a scalar, the lanes of a vector and the operands that move in and out
//! of one: every operand whose element is the narrow type is extended, and every such result is
//! truncated.

use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Type, VirtReg};
use smallvec::{SmallVec, smallvec};

use crate::{Builder, Op, Results};

/// `None` if the operation depends on its width in a way that lowering handles better.
pub(super) fn promote(b: &mut Builder, op: &Op, narrow: Type, wide: Type) -> Option<Results> {
    let (narrow, wide) = (narrow.element(), wide.element());
    let added = wide.lane_bits() - narrow.lane_bits();
    let widen = |b: &mut Builder, extension, value| {
        b.cast(extension, b.type_of(value).with_element(wide), value)
    };
    let result = match op.opcode {
        G_CTLZ | G_CTLZ_ZERO_UNDEF => {
            let value = widen(b, G_ZEXT, op.inputs[0]);
            let count = b.unary(op.opcode, value);
            b.sub(count, added)
        }
        G_CTTZ => {
            let value = widen(b, G_ANYEXT, op.inputs[0]);
            let stop = b.single_bit(b.type_of(value), narrow.lane_bits());
            let value = b.or(value, stop);
            b.unary(G_CTTZ_ZERO_UNDEF, value)
        }
        G_BSWAP | G_BITREVERSE => {
            let value = widen(b, G_ANYEXT, op.inputs[0]);
            let reversed = b.unary(op.opcode, value);
            b.lshr(reversed, added)
        }
        // Every result that is not poison fits the wider signed type.
        G_FPTOUI if narrow.is_int() => b.cast(G_FPTOSI, op.a.with_element(wide), op.inputs[0]),
        G_UITOFP if narrow.is_int() => {
            let value = widen(b, G_ZEXT, op.inputs[0]);
            return Some(smallvec![b.cast(G_SITOFP, op.a, value)]);
        }
        _ => return promote_operands(b, op, narrow, wide),
    };
    Some(smallvec![b.trunc(op.a, result)])
}

fn promote_operands(b: &mut Builder, op: &Op, narrow: Type, wide: Type) -> Option<Results> {
    let extension = if narrow.is_float() { G_FPEXT } else { extension_for(op)? };
    let mut inputs: SmallVec<[VirtReg; 4]> = op.inputs.clone();
    for (position, input) in inputs.iter_mut().enumerate() {
        let ty = b.type_of(*input);
        let extension = match (op.opcode, position) {
            (G_SELECT, 0) => continue,
            (G_SHL | G_ASHR, 1) => G_ZEXT,
            _ => extension,
        };
        if ty.element() == narrow {
            *input = b.cast(extension, ty.with_element(wide), *input);
        }
    }
    let widens = |ty: Type| ty.element() == narrow && op.opcode != G_ICMP;
    let mut results =
        b.repeat(op, &inputs, |ty| if widens(ty) { ty.with_element(wide) } else { ty });
    let truncation = if narrow.is_float() { G_FPTRUNC } else { G_TRUNC };
    for (result, &output) in results.iter_mut().zip(&op.outputs) {
        *result = b.cast(truncation, b.type_of(output), *result);
    }
    Some(results)
}

/// What the added bits of an integer operand must be.
fn extension_for(op: &Op) -> Option<Opcode> {
    Some(match op.opcode {
        G_SDIV | G_SREM | G_SMIN | G_SMAX | G_ABS | G_ASHR | G_SITOFP => G_SEXT,
        G_UDIV | G_UREM | G_UMIN | G_UMAX | G_LSHR | G_CTPOP => G_ZEXT,
        G_ICMP if op.operands[1].int_predicate().is_signed() => G_SEXT,
        G_ICMP => G_ZEXT,
        G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_FREEZE | G_SELECT | G_FPTOSI
        | G_CTTZ_ZERO_UNDEF | G_STEP_VECTOR | G_VSCALE => G_ANYEXT,
        G_MERGE_VALUES | G_UNMERGE_VALUES if !op.a.is_vector() => return None,
        opcode if opcode.rearranges() => G_ANYEXT,
        _ => return None,
    })
}
