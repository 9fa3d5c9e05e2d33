//! Loads, stores and atomics that are not legal as they are.
//!
//! An access is only ever cut into smaller ones, so it touches no byte beyond its own.

use lanewright_mir::opcode::*;
use lanewright_mir::{MemAccess, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::smallvec;

use super::TypeStep;
use super::bitcast::has_odd_lanes;
use crate::{Builder, Op, Result, Results};

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    if op.memory.ordering.is_atomic() {
        return by_compare_exchange(b, op);
    }
    let Some(plan) = plan(b, op.a)? else { return Ok(None) };
    Ok(Some(if op.opcode == G_LOAD {
        smallvec![load(b, plan, op.inputs[0], op.memory)]
    } else {
        store(b, plan, op.inputs[0], op.inputs[1], op.memory);
        Results::new()
    }))
}

/// How to access a value by accesses of other types.
#[derive(Clone, Copy)]
enum Plan {
    /// As this integer of whole bytes, of which it is the low bits.
    Padded(Type),
    /// As this type of the same size.
    Reinterpreted(Type),
    /// As a first part whose size is a power of two, and the rest.
    Parts(Type, Type),
}

fn plan(b: &Builder, ty: Type) -> Result<Option<Plan>> {
    let Some(bits) = ty.bits() else { return Ok(None) };
    let first_of = |count: u32| count.next_power_of_two() / 2;
    let lanes = ty.count().min;
    Ok(Some(match b.context.legality.step(ty)? {
        _ if has_odd_lanes(ty) => Plan::Reinterpreted(Type::int(bits)),
        TypeStep::Scalarize => Plan::Reinterpreted(ty.element()),
        TypeStep::Widen(_) if lanes.is_power_of_two() => Plan::Reinterpreted(Type::int(bits)),
        _ if ty.is_vector() => {
            let first = first_of(lanes);
            Plan::Parts(ty.element().times(first), ty.element().times(lanes - first))
        }
        _ if !ty.is_int() => Plan::Reinterpreted(ty.as_int()),
        _ if bits % 8 != 0 => Plan::Padded(Type::int(bits.next_multiple_of(8))),
        _ if bits > 8 => Plan::Parts(Type::int(first_of(bits)), Type::int(bits - first_of(bits))),
        _ => return Ok(None),
    }))
}

fn load(b: &mut Builder, plan: Plan, address: VirtReg, memory: MemAccess) -> VirtReg {
    let ty = memory.ty;
    match plan {
        Plan::Padded(bytes) => {
            let padded = b.load_part(bytes, address, 0, memory);
            b.trunc(ty, padded)
        }
        Plan::Reinterpreted(other) => {
            let other = b.load_part(other, address, 0, memory);
            b.bitcast(ty, other)
        }
        Plan::Parts(first, rest) => {
            let low = b.load_part(first, address, 0, memory);
            let high = b.load_part(rest, address, i64::from(first.min_bits() / 8), memory);
            let high =
                if ty.is_vector() { b.resize(first.count(), high) } else { b.anyext(first, high) };
            let both = b.merge(low, high);
            if ty.is_vector() { b.resize(ty.count(), both) } else { b.trunc(ty, both) }
        }
    }
}

fn store(b: &mut Builder, plan: Plan, value: VirtReg, address: VirtReg, memory: MemAccess) {
    let (value, offset) = match plan {
        Plan::Padded(bytes) => (b.zext(bytes, value), 0),
        Plan::Reinterpreted(other) => (b.bitcast(other, value), 0),
        Plan::Parts(first, rest) => {
            let both = match first.is_vector() {
                true => b.resize(ElementCount::of(first.count().min * 2), value),
                false => b.anyext(Type::int(first.lane_bits() * 2), value),
            };
            let [low, high] = b.unmerge(both);
            b.store_part(low, address, 0, memory);
            let high =
                if first.is_vector() { b.resize(rest.count(), high) } else { b.trunc(rest, high) };
            (high, i64::from(first.min_bits() / 8))
        }
    };
    b.store_part(value, address, offset, memory);
}

/// Any atomic access as compare-and-exchange, which the target must have at this width.
fn by_compare_exchange(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let (address, value) = match op.opcode {
        G_ATOMIC_CMPXCHG => return Ok(None),
        G_LOAD => {
            let zero = b.constant(op.a, 0);
            return Ok(Some(smallvec![b.compare_exchange(op.inputs[0], [zero; 2], op.memory)[0]]));
        }
        G_STORE => (op.inputs[1], op.inputs[0]),
        _ => (op.inputs[0], op.inputs[1]),
    };
    let old = b.until_exchanged(address, op.memory, |b, old| {
        let new = match op.opcode {
            G_ATOMICRMW_ADD => b.add(old, value),
            G_ATOMICRMW_SUB => b.sub(old, value),
            G_ATOMICRMW_AND => b.and(old, value),
            G_ATOMICRMW_OR => b.or(old, value),
            G_ATOMICRMW_XOR => b.xor(old, value),
            _ => value,
        };
        Ok(b.compare_exchange(address, [old, new], op.memory)[1])
    })?;
    Ok(Some(op.outputs.iter().map(|_| old).collect()))
}
