//! The steps of SVE's intrinsics that no single row is.

use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Type, VirtReg};
use smallvec::smallvec;

use crate::operands::Condition;
use crate::reg::XZR;
use crate::{MACHINE, inst};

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
