//! Reinterprets bits between types of which a register holds at most one.

use lanewright_mir::opcode::{G_ANYEXT, G_LANE_BITS};
use lanewright_mir::{InstFlags, IntPredicate, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::smallvec;

use super::{TypeStep, vector};
use crate::{Builder, Op, Result, Results};

/// Whether the lanes lie in a register otherwise than they do in memory.
pub(super) fn has_odd_lanes(ty: Type) -> bool {
    ty.is_vector() && ty.is_int() && (ty.lane_bits() < 8 || !ty.lane_bits().is_power_of_two())
}

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let (to, from, value) = (op.a, op.b, op.inputs[0]);
    let legality = b.context.legality;
    let steps = [legality.step(to)?, legality.step(from)?];
    let Some(bits) = to.bits() else {
        return if to.count() == from.count() { vector::rewrite(b, op) } else { Ok(None) };
    };
    let result = if to.count().min == 1 && to.is_vector() {
        let lane = b.bitcast(to.element(), value);
        b.build_vector(&[lane])
    } else if from.count().min == 1 && from.is_vector() {
        let lane = b.extract(value, 0);
        b.bitcast(to, lane)
    } else if has_odd_lanes(from) {
        let packed = pack(b, value);
        b.bitcast(to, packed)
    } else if has_odd_lanes(to) {
        let packed = b.bitcast(Type::int(bits), value);
        unpack(b, to, packed)
    } else if [to, from].iter().any(|ty| ty.is_float() && !ty.lane_bits().is_power_of_two()) {
        through_memory(b, to, value)
    } else if !bits.is_power_of_two() {
        let padded = pad(b, value, bits.next_power_of_two());
        let padded = b.bitcast(sized(to, bits.next_power_of_two()), padded);
        if to.is_vector() { b.resize(to.count(), padded) } else { b.trunc(to, padded) }
    } else if steps == [TypeStep::Halve; 2] {
        let [low, high] = b.unmerge(value).map(|half| b.bitcast(to.halved(), half));
        b.merge(low, high)
    } else {
        within_a_register(b, to, value).unwrap_or_else(|| through_memory(b, to, value))
    };
    Ok(Some(smallvec![result]))
}

/// A type like `ty` with `bits` bits.
fn sized(ty: Type, bits: u32) -> Type {
    if ty.is_vector() { ty.element().times(bits / ty.lane_bits()) } else { Type::int(bits) }
}

fn pad(b: &mut Builder, value: VirtReg, bits: u32) -> VirtReg {
    let ty = sized(b.type_of(value), bits);
    if ty.is_vector() { b.resize(ty.count(), value) } else { b.anyext(ty, value) }
}

fn through_memory(b: &mut Builder, to: Type, value: VirtReg) -> VirtReg {
    let (address, memory) = b.spill(value);
    b.load_part(to, address, 0, memory)
}

/// For a size that one vector register has room for. A scalar enters and leaves as lanes.
fn within_a_register(b: &mut Builder, to: Type, value: VirtReg) -> Option<VirtReg> {
    let (legality, from, bits) = (b.context.legality, b.type_of(value), to.min_bits());
    let word = legality.widest_int();
    let as_lanes = |ty: Type| match legality.holds(ty) {
        _ if ty.is_vector() => Some(ty),
        true => Some(ty.times(1)),
        false => (bits == word.lane_bits() * 2).then(|| word.times(2)),
    };
    let register = |ty: Type| match legality.holds(ty)
        && ty.min_bits() == bits
        && !ty.is_vector()
        && bits > 64
    {
        true => Some(ty),
        false => {
            let lanes = as_lanes(ty)?;
            let count = ElementCount::of(lanes.count().min.max(2));
            let (register, count) = legality.registers(lanes.with_count(count)).ok()?;
            (register.is_vector() && count == 1).then_some(register)
        }
    };
    let (source, target) = (register(from)?, register(to)?);
    if source.min_bits() != target.min_bits() || (source, target) == (from, to) {
        return None;
    }
    let filled = match from {
        _ if from == source => value,
        _ if from.is_vector() => b.resize(source.count(), value),
        _ if legality.holds(from) => b.first_lane(source, value),
        _ => {
            let halves = b.unmerge(value);
            let pair = b.build_vector(&halves);
            b.resize(source.count(), pair)
        }
    };
    let cast = b.bitcast(target, filled);
    Some(match to {
        _ if to == target => cast,
        _ if to.is_vector() => b.resize(to.count(), cast),
        _ if legality.holds(to) => b.extract(cast, 0),
        _ => {
            let [low, high] = [0, 1].map(|lane| b.extract(cast, lane));
            b.merge(low, high)
        }
    })
}

/// The lanes to pad `ty` to: a power of two, and for a mask in a register, a whole byte.
fn padded_count(b: &Builder, ty: Type) -> Option<ElementCount> {
    let least = if ty.lane_bits() == 1 && !b.context.legality.is_wide_mask(ty) { 8 } else { 1 };
    Some(ElementCount::of(ty.count().min.next_power_of_two().max(least)))
        .filter(|&count| count != ty.count())
}

/// `G_LANE_BITS` on types that the target does not take as they are.
pub(super) fn lane_bits(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let (vector, legality) = (op.inputs[0], b.context.legality);
    let of = |b: &mut Builder, vector: VirtReg, least: u32| {
        b.value(G_LANE_BITS, Type::int(b.type_of(vector).count().min.max(least)), [vector.into()])
    };
    let narrower = op.b.with_element(Type::int(op.b.lane_bits() / 2));
    let bits = match legality.step(op.b)? {
        TypeStep::Widen(long) => {
            let long = b.resize(long.count(), vector);
            of(b, long, 32)
        }
        TypeStep::Legal if op.a != Type::I32 && op.b.count().min <= 32 => of(b, vector, 32),
        TypeStep::Scalarize => b.extract(vector, 0),
        _ if op.b.lane_bits() > 8 => {
            b.flags = InstFlags::NSW | InstFlags::EXACT;
            let narrowed = b.trunc(narrower, vector);
            b.flags = InstFlags::empty();
            of(b, narrowed, 32)
        }
        _ => {
            let [low, high] = b.unmerge(vector).map(|half| of(b, half, 1));
            b.merge(low, high)
        }
    };
    Ok(Some(smallvec![b.fit(G_ANYEXT, op.a, bits)]))
}

/// The lanes side by side in one integer, the first one lowest.
fn pack(b: &mut Builder, vector: VirtReg) -> VirtReg {
    let ty = b.type_of(vector);
    let (whole, count) = (Type::int(ty.min_bits()), ty.count().min);
    if let Some(padded) = padded_count(b, ty) {
        let padded = b.resize(padded, vector);
        let packed = b.bitcast(Type::int(b.type_of(padded).min_bits()), padded);
        return b.trunc(whole, packed);
    }
    if ty.min_bits() > 16 {
        let [low, high] = b.unmerge(vector).map(|half| b.bitcast(whole.halved(), half));
        return b.merge(low, high);
    }
    let zero = b.constant(whole, 0);
    (0..count).fold(zero, |packed, lane| {
        let element = b.extract(vector, lane);
        let element = b.zext(whole, element);
        let placed = b.shl(element, lane * ty.lane_bits());
        b.or(packed, placed)
    })
}

fn unpack(b: &mut Builder, ty: Type, packed: VirtReg) -> VirtReg {
    let count = ty.count().min;
    if let Some(padded) = padded_count(b, ty) {
        let padded = ty.with_count(padded);
        let packed = b.anyext(Type::int(padded.min_bits()), packed);
        let padded = b.bitcast(padded, packed);
        return b.resize(ty.count(), padded);
    }
    if ty.min_bits() > 16 {
        let [low, high] = b.unmerge(packed).map(|half| b.bitcast(ty.halved(), half));
        return b.merge(low, high);
    }
    if ty.lane_bits() == 1 && b.context.legality.holds(Type::I16.times(8)) {
        // Each lane gets all the bits and looks at its own.
        let lane = Type::int((128 / count).max(16));
        let (all, own) =
            (b.anyext(lane, packed), b.build_lanes(count, |b, bit| b.single_bit(lane, bit)));
        let all = b.splat(lane.times(count), all);
        let picked = b.and(all, own);
        return b.icmp(IntPredicate::Eq, picked, own);
    }
    b.build_lanes(count, |b, lane| {
        let shifted = b.lshr(packed, lane * ty.lane_bits());
        b.trunc(ty.element(), shifted)
    })
}
