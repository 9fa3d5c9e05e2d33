//! Vectors of 64 and 128 bits, in d and q registers.
//!
//! A q register is two d registers, and many instructions take only the latter. Their operands of
//! type `half` name a register and which half of it, so a half is read where it is.

mod doublewords;
pub(crate) mod legalize;
pub(crate) mod segments;
pub(crate) mod select;
mod shuffle;

use lanewright_arm_family::neon::Rows;
use lanewright_arm_family::sibling;
use lanewright_isel::Builder;
use lanewright_mir::opcode::G_TRUNC_SSAT_S;
use lanewright_mir::{Opcode, Operand, Type};

use crate::inst::*;

const LOWER: Operand = Operand::imm(0);
const UPPER: Operand = Operand::imm(1);

const ROWS: Rows = Rows {
    equal: VCEQ_8B,
    test: VTST_8B,
    greater: [VCGTS_8B, VCGTU_8B],
    at_least: [VCGES_8B, VCGEU_8B],
    with_zero: [VCEQ_ZERO_8B, VCGT_ZERO_8B, VCGE_ZERO_8B, VCLT_ZERO_8B, VCLE_ZERO_8B],
    float_comparisons: [VCEQF_2S, VCGTF_2S, VCGEF_2S],
    first_float: Type::F32.times(2),
    multiply: VMUL_8B,
    count_bits: VCNT_8B,
    add_neighbours: VPADDLU_8B,
    reverse: [VREV16_8B, VREV32_8B, VREV64_8B],
    window: VEXT_8B,
    shorten: |opcode, ty| {
        let rows = match opcode {
            G_TRUNC_SSAT_S => [VQMOVN_8B, VQMOVN_UPPER_16B],
            _ => [VQMOVUN_8B, VQMOVUN_UPPER_16B],
        };
        rows.map(|row| for_lanes(row, ty))
    },
};

/// The row for the lanes of `ty` in a family that has one for each of 8, 16 and 32 bits.
const fn for_lanes(first: Opcode, ty: Type) -> Opcode {
    sibling(first, ty.lane_bits() / 16)
}

/// A `lane` of a `vector` with the lanes of `ty`, as an operand of type `half` and a lane in that.
fn lane_in_half(vector: Operand, ty: Type, lane: i32) -> [Operand; 3] {
    let per_half = 64 / ty.lane_bits() as i32;
    [vector, Operand::imm(lane / per_half), Operand::imm(lane % per_half)]
}

fn is_full(b: &Builder, vector: Operand) -> bool {
    b.type_of(vector.virt()).min_bits() > 64
}
