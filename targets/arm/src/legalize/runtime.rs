//! The helpers of the "Run-time ABI for the Arm Architecture". They take and give floats in core
//! registers, and a division gives its remainder in the registers after its quotient.

use lanewright_isel::{Builder, Op, Result};
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use super::{F32, I32};

pub(super) fn divide(b: &mut Builder, op: &Op) -> Result<VirtReg> {
    let sign = if matches!(op.opcode, G_SDIV | G_SREM) { "" } else { "u" };
    let is_quotient = matches!(op.opcode, G_SDIV | G_UDIV);
    if op.a == I32 && is_quotient {
        return b.runtime_function(&format!("__aeabi_{sign}idiv"), I32, &op.inputs);
    }
    let name = format!("__aeabi_{sign}{}divmod", if op.a == I32 { "i" } else { "l" });
    let both = b.runtime_function(&name, Type::int(2 * op.a.lane_bits()), &op.inputs)?;
    Ok(b.unmerge(both)[usize::from(!is_quotient)])
}

/// Between 64-bit integers and floats.
pub(super) fn convert(b: &mut Builder, op: &Op) -> Result<VirtReg> {
    let integer = if matches!(op.opcode, G_SITOFP | G_FPTOSI) { "l" } else { "ul" };
    let float = if op.a == F32 || op.b == F32 { "f" } else { "d" };
    let name = match op.a.is_float() {
        true => format!("__aeabi_{integer}2{float}"),
        false => format!("__aeabi_{float}2{integer}z"),
    };
    let argument = b.as_int(op.inputs[0]);
    let result = b.runtime_function(&name, op.a.as_int(), &[argument])?;
    Ok(b.bitcast(op.a, result))
}
