//! Fixed vectors of 64 and 128 bits, in Advanced SIMD registers.
//!
//! A comparison fills its lanes, so a mask is a vector of integers. Whatever takes a choice among
//! instructions or several of them is done by the legalizer, and the rest by `select/neon.rules`.

mod arithmetic;
mod compare;
mod convert;
pub(crate) mod legalize;
mod segments;
pub(crate) mod select;
mod shuffle;

use lanewright_mir::{Opcode, Type};

use crate::operands::{lane_scale, sibling};

/// The position of `ty` among the arrangements 8b, 16b, 4h, 8h, 2s, 4s and 2d.
const fn arrangement(ty: Type) -> u32 {
    match lane_scale(ty) {
        3 => 6,
        scale => 2 * scale + (ty.min_bits() > 64) as u32,
    }
}

/// The row for `ty` in the family that starts with `first`, whose arrangement is 8b.
pub(crate) const fn arranged(first: Opcode, ty: Type) -> Opcode {
    sibling(first, arrangement(ty))
}

/// The same in a family that starts with 4h.
const fn arranged_from_halves(first: Opcode, ty: Type) -> Opcode {
    sibling(first, arrangement(ty) - 2)
}

/// The vector of `element` that has `bits` bits.
const fn filling(bits: u32, element: Type) -> Type {
    element.element().times(bits / element.lane_bits())
}

/// The bytes of a register that holds `ty`.
const fn bytes_of(ty: Type) -> Type {
    filling(if ty.min_bits() > 64 { 128 } else { 64 }, Type::I8)
}

/// The same lanes, integers or floats, with another width.
const fn with_lane_bits(ty: Type, bits: u32) -> Type {
    ty.with_element(match bits {
        _ if !ty.is_float() => Type::int(bits),
        16 => Type::HALF,
        32 => Type::F32,
        _ => Type::F64,
    })
}
