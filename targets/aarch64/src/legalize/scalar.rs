//! Scalar operations that are a short sequence of AArch64's own.

use lanewright_isel::{Builder, Op};
use lanewright_mir::VirtReg;
use lanewright_mir::opcode::{G_FMAXNUM, G_FMINIMUMNUM, G_FMINNUM};

use super::I32;
use crate::inst;

/// `extr` takes only a constant, and shifts to the right by less than the width.
pub(super) fn funnel_shift(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let count = b.uniform_value(op.inputs[2])?;
    (count % i64::from(op.a.lane_bits()) != 0).then_some(op.outputs[0])
}

/// `fminnm` ignores only a quiet NaN, so each operand is made quiet first.
pub(super) fn extreme_number(b: &mut Builder, op: &Op) -> VirtReg {
    let opcode = if op.opcode == G_FMINIMUMNUM { G_FMINNUM } else { G_FMAXNUM };
    let [x, y] = op.take().map(|value| b.binary(opcode, value, value));
    b.binary(opcode, x, y)
}

/// The hardware numbers nearest, up, down and zero 0 to 3, and C numbers them 1, 2, 3, 0.
pub(super) fn rounding_mode(b: &mut Builder) -> VirtReg {
    let control = b.value(inst::MRS_FPCR, I32, []);
    let mode = b.lshr(control, 22);
    let next = b.add(mode, 1);
    b.and(next, 3)
}
