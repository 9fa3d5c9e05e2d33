//! Expresses an operation by simpler ones on the same types.
//!
//! A lowering is right for every width, and for scalars and vectors alike unless it says
//! otherwise. It need not be legal: what it builds is legalized in turn.

mod bits;
mod convert;
mod float;
mod integer;
mod layout;
mod long;
mod small_float;
mod stack;

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Type, VirtReg};
use smallvec::smallvec;

use super::vector::change_lane_width;
use crate::{Builder, Op, Results};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<Results> {
    if let Some(results) = integer::with_overflow(b, op).or_else(|| small_float::lower(b, op)) {
        return Some(results);
    }
    let result = match op.opcode {
        G_SELECT => select(b, op),
        G_DYN_STACKALLOC => stack::allocate(b, op),
        G_MERGE_VALUES if !op.a.is_vector() => {
            let (low, high) = (b.zext(op.a, op.inputs[0]), b.anyext(op.a, op.inputs[1]));
            let high = b.shl(high, op.b.lane_bits());
            b.or(low, high)
        }
        G_UNMERGE_VALUES if !op.a.is_vector() => {
            let high = b.lshr(op.inputs[0], op.a.lane_bits());
            return Some(smallvec![b.trunc(op.a, op.inputs[0]), b.trunc(op.a, high)]);
        }
        G_TRUNC if is_mask_register(b, op.a) => {
            let bit = b.and(op.inputs[0], 1);
            b.icmp(IntPredicate::Ne, bit, 0)
        }
        G_ANYEXT | G_ZEXT | G_SEXT if is_mask_register(b, op.b) => {
            let zero = b.constant(op.a, 0);
            b.select(op.inputs[0], if op.opcode == G_SEXT { -1 } else { 1 }, zero)
        }
        G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT if op.a.is_vector() => change_lane_width(b, op)?,
        _ => {
            let lowerings =
                [integer::lower, bits::lower, long::lower, float::lower, convert::lower];
            lowerings.into_iter().find_map(|lower| lower(b, op))?
        }
    };
    Some(smallvec![result])
}

fn is_mask_register(b: &Builder, ty: Type) -> bool {
    ty.is_vector() && ty.lane_bits() == 1 && b.context.legality.holds(ty)
}

fn select(b: &mut Builder, op: &Op) -> VirtReg {
    let [condition, x, y] = op.take();
    let bits: Type = op.a.as_int();
    if !op.a.is_vector() && !b.context.legality.holds(bits) {
        return b.choose(condition, |_, holds| if holds { x } else { y });
    }
    let (x, y) = (b.as_int(x), b.as_int(y));
    let chosen = if op.a.is_float() && !op.a.is_vector() {
        b.select(condition, x, y)
    } else {
        let mask = if op.a.is_vector() && !op.b.is_vector() {
            let lane = b.sext(bits.element(), condition);
            b.splat(bits, lane)
        } else {
            b.fit(G_SEXT, bits, condition)
        };
        let others = b.not(mask);
        let (x, y) = (b.and(mask, x), b.and(others, y));
        b.or(x, y)
    };
    b.bitcast(op.a, chosen)
}
