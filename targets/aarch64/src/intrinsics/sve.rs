//! The steps of SVE's intrinsics that no single row is.

use lanewright_arm_family::Condition;
use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::smallvec;

use crate::reg::XZR;
use crate::sve::{GRANULE, packed};
use crate::{MACHINE, class, inst};

/// `mask` with the bits between its lanes clear. Instructions that know its lanes leave them so.
fn exact(b: &mut Builder, mask: VirtReg) -> VirtReg {
    const KNOW_LANES: [&str; 6] = ["p.cmp", "p.fcm", "p.fac", "p.while", "p.first.", "p.next"];
    let (ty, maker) = (b.type_of(mask), MACHINE.name_of(b.function.definition(mask).0));
    if ty.count().min == 16
        || b.uniform_value(mask).is_some()
        || KNOW_LANES.iter().any(|family| maker.starts_with(family))
    {
        return mask;
    }
    let lanes = b.constant(ty, -1);
    b.value(inst::P_AND, ty, [lanes.into(), mask.into(), mask.into()])
}

/// The same register as a predicate of more lanes or of fewer.
pub(super) fn reinterpret(b: &mut Builder, call: &Call) -> Result<Results> {
    let mask = exact(b, call.register(0));
    Ok(smallvec![match b.uniform_value(mask) {
        _ if b.type_of(mask) == call.ty => mask,
        Some(all) if all == 0 || b.type_of(mask).count().min == 16 => b.constant(call.ty, all),
        _ => b.value(COPY, call.ty, [mask.into()]),
    }])
}

fn test(b: &mut Builder, call: &Call, condition: Condition) -> Result<Results> {
    let governing = exact(b, call.register(0));
    b.emit_target(inst::P_TEST, &[governing.into(), call.operands[1]]);
    let operands = [XZR.into(), XZR.into(), condition.inverted().into()];
    Ok(smallvec![b.value(inst::CSINC_W, Type::I1, operands)])
}

pub(super) fn test_any(b: &mut Builder, call: &Call) -> Result<Results> {
    test(b, call, Condition::EQUAL.inverted())
}

pub(super) fn test_first(b: &mut Builder, call: &Call) -> Result<Results> {
    test(b, call, Condition::MINUS)
}

pub(super) fn test_last(b: &mut Builder, call: &Call) -> Result<Results> {
    test(b, call, Condition::CARRY.inverted())
}

pub(super) fn splat(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(smallvec![b.splat(call.ty, call.register(0))])
}

pub(super) fn low_bits(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(smallvec![b.trunc(call.ty, call.register(0))])
}

/// An immediate times a number and divided by another.
pub(super) fn scaled(b: &mut Builder, call: &Call) -> Result<Results> {
    let [number, factor, divisor] = [0, 1, 2].map(|index| call.number(b, index));
    Ok(smallvec![b.index(number * factor / divisor)])
}

/// One vector with the lanes of two, three or four.
fn joined(b: &mut Builder, ty: Type, mut fields: Vec<VirtReg>) -> Result<Results> {
    fields.resize(fields.len().next_power_of_two(), fields[0]);
    let long = b.merge_all(fields);
    Ok(smallvec![b.resize(ty.count(), long)])
}

/// The inverse. Three fields are followed by an undefined one.
fn fields(b: &mut Builder, long: VirtReg) -> Vec<VirtReg> {
    let ty = b.type_of(long);
    let long = b.resize(ElementCount::scalable(ty.count().min.next_power_of_two()), long);
    let halves = b.unmerge(long);
    match ty.min_bits() / GRANULE {
        2 => halves.into(),
        _ => halves.map(|half| b.unmerge(half)).concat(),
    }
}

pub(super) fn join(b: &mut Builder, call: &Call) -> Result<Results> {
    joined(b, call.ty, call.arguments.into())
}

pub(super) fn load_joined(b: &mut Builder, call: &Call) -> Result<Results> {
    let count = (call.ty.min_bits() / GRANULE) as usize;
    let types = &[packed(call.ty.element()); 4][..count];
    let class = [class::Z_PAIRS, class::Z_TRIPLES, class::Z_QUADS][count - 2];
    let fields = b.instruction(call.opcode(0), types, Some(class), &call.operands[1..])?;
    joined(b, call.ty, fields.into_vec())
}

pub(super) fn field(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(smallvec![fields(b, call.register(0))[call.number(b, 1) as usize]])
}

pub(super) fn with_field(b: &mut Builder, call: &Call) -> Result<Results> {
    let mut fields = fields(b, call.register(0));
    fields[call.number(b, 1) as usize] = call.register(2);
    joined(b, call.ty, fields)
}
