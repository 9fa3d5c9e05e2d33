//! Scalar operations that are a short sequence of AArch64's own. Some serve vectors too.

use lanewright_isel::{Builder, Op};
use lanewright_mir::VirtReg;
use lanewright_mir::opcode::{G_CTPOP, G_FMAXNUM, G_FMINIMUMNUM, G_FMINNUM};

use super::{I8, I64};
use crate::inst;

/// `extr` takes only a constant, and shifts to the right by less than the width.
pub(super) fn funnel_shift(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let count = b.uniform_value(op.inputs[2])?;
    (count % i64::from(op.a.lane_bits()) != 0).then_some(op.outputs[0])
}

/// `fminnm` ignores only a quiet NaN, so each operand is made quiet first.
pub(crate) fn extreme_number(b: &mut Builder, op: &Op) -> VirtReg {
    let opcode = if op.opcode == G_FMINIMUMNUM { G_FMINNUM } else { G_FMAXNUM };
    let [x, y] = op.take().map(|value| b.binary(opcode, value, value));
    b.binary(opcode, x, y)
}

/// Only vectors have a count, for each byte.
pub(super) fn count_bits(b: &mut Builder, op: &Op) -> VirtReg {
    let (whole, ty) = (b.zext(I64, op.inputs[0]), I8.times(8));
    let bytes = b.bitcast(ty, whole);
    let counts = b.unary(G_CTPOP, bytes);
    let sum = b.value(inst::ADDV_8B, ty, [counts.into()]);
    b.value(inst::FMOV_W_S, op.a, [sum.into()])
}

pub(crate) fn copy_sign(b: &mut Builder, op: &Op) -> VirtReg {
    let ([magnitude, sign], signs) = (op.take(), b.sign_bit(op.a));
    let row = if op.a.min_bits() > 64 { inst::BIT_16B } else { inst::BIT_8B };
    b.value(row, op.a, [magnitude.into(), sign.into(), signs.into()])
}
