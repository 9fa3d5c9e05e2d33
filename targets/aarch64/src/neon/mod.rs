//! Fixed vectors of 64 and 128 bits, in Advanced SIMD registers.
//!
//! A comparison fills its lanes, so a mask is a vector of integers. Whatever takes a choice among
//! instructions or several of them is done by the legalizer, and the rest by `select/neon.rules`.

pub(crate) mod legalize;
pub(crate) mod segments;
pub(crate) mod select;
mod shuffle;

pub(crate) use lanewright_arm_family::neon::arranged;
use lanewright_arm_family::neon::{Rows, arranged_from, filling};
use lanewright_arm_family::{lane_scale, sibling};
use lanewright_mir::opcode::{G_FPTRUNC, G_TRUNC_SSAT_S};
use lanewright_mir::{Opcode, Type};

use crate::inst::*;

const ROWS: Rows = Rows {
    equal: CMEQ_8B,
    test: CMTST_8B,
    greater: [CMGT_8B, CMHI_8B],
    at_least: [CMGE_8B, CMHS_8B],
    with_zero: [CMEQ_ZERO_8B, CMGT_ZERO_8B, CMGE_ZERO_8B, CMLT_ZERO_8B, CMLE_ZERO_8B],
    float_comparisons: [FCMEQ_4H, FCMGT_4H, FCMGE_4H],
    first_float: Type::HALF.times(4),
    multiply: MUL_8B,
    count_bits: CNT_8B,
    add_neighbours: UADDLP_8B,
    reverse: [REV16_8B, REV32_8B, REV64_8B],
    window: EXT_8B,
    shorten: |opcode, ty| {
        let (rows, first_scale) = match opcode {
            G_FPTRUNC => ([FCVTN_4H, FCVTN2_8H], 1),
            G_TRUNC_SSAT_S => ([SQXTN_8B, SQXTN2_16B], 0),
            _ => ([SQXTUN_8B, SQXTUN2_16B], 0),
        };
        rows.map(|row| sibling(row, lane_scale(ty) - first_scale))
    },
};

/// The row for `ty` in the family that starts with `first`, whose arrangement is 4h.
const fn arranged_from_halves(first: Opcode, ty: Type) -> Opcode {
    arranged_from(Type::HALF.times(4), first, ty)
}
