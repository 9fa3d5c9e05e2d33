//! Advanced SIMD: fixed vectors of 64 and 128 bits.
//!
//! Both instruction sets name a vector row for its arrangement and list a family's rows in one
//! order, so the lowerings here need only the first row of each family, from [`Rows`].

pub mod arithmetic;
pub mod compare;
pub mod constant;
pub mod convert;
pub mod lanes;
pub mod legality;
pub mod shuffle;
pub mod widening;

use lanewright_isel::{Builder, Op};
use lanewright_mir::{Opcode, Type, VirtReg};

/// The integers that a lane can be.
pub const INTEGERS: &[Type] = &[Type::I8, Type::I16, Type::I32, Type::I64];

/// The first row of each family that both instruction sets have with the same operands.
pub struct Rows {
    pub equal: Opcode,
    /// Whether two lanes have a set bit in common.
    pub test: Opcode,
    /// With a sign, and then without.
    pub greater: [Opcode; 2],
    pub at_least: [Opcode; 2],
    /// Equal to zero, greater, at least, less and at most.
    pub with_zero: [Opcode; 5],
    /// Equal, greater and at least. These families start with `first_float`.
    pub float_comparisons: [Opcode; 3],
    pub first_float: Type,
    pub multiply: Opcode,
    pub count_bits: Opcode,
    /// Adds each two neighbours, without a sign, into a lane of twice the width.
    pub add_neighbours: Opcode,
    /// Reverses the lanes within each 16, 32 and 64 bits.
    pub reverse: [Opcode; 3],
    /// Consecutive bytes of two registers.
    pub window: Opcode,
    /// For an opcode that halves the width of lanes and the type of its result: the row that fills
    /// the lower half of a register, and the one that then fills the upper.
    pub shorten: fn(Opcode, Type) -> [Opcode; 2],
}

/// The position of `ty` among the arrangements 8b, 16b, 4h, 8h, 2s, 4s and 2d.
const fn arrangement(ty: Type) -> u16 {
    match ty.lane_bits() {
        64 => 6,
        bits => 2 * (bits / 16) as u16 + (ty.min_bits() > 64) as u16,
    }
}

/// The row for `ty` in the family that starts with `first`, whose arrangement is 8b.
pub const fn arranged(first: Opcode, ty: Type) -> Opcode {
    Opcode(first.0 + arrangement(ty))
}

/// The same in a family that starts with the arrangement of `start`.
pub const fn arranged_from(start: Type, first: Opcode, ty: Type) -> Opcode {
    Opcode(first.0 + arrangement(ty) - arrangement(start))
}

/// The vector of `element` that has `bits` bits.
pub const fn filling(bits: u32, element: Type) -> Type {
    element.element().times(bits / element.lane_bits())
}

/// The vectors of `elements` that have 64 or 128 bits and several lanes.
pub fn vectors(elements: &[Type]) -> Vec<Type> {
    let all = elements.iter().flat_map(|&element| [64, 128].map(|bits| filling(bits, element)));
    all.filter(|ty| ty.count().min > 1).collect()
}

/// The bytes of a register that holds `ty`.
pub const fn bytes_of(ty: Type) -> Type {
    filling(if ty.min_bits() > 64 { 128 } else { 64 }, Type::I8)
}

/// The same lanes, integers or floats, with another width.
pub const fn with_lane_bits(ty: Type, bits: u32) -> Type {
    ty.with_element(match bits {
        _ if !ty.is_float() => Type::int(bits),
        16 => Type::HALF,
        32 => Type::F32,
        _ => Type::F64,
    })
}

/// An insertion or an extraction stays as it is if it names one of the `vector`'s lanes.
pub fn at_constant_lane(b: &Builder, op: &Op, vector: Type) -> Option<VirtReg> {
    let lane = b.function.constant_value(*op.inputs.last()?)?;
    (0..vector.count().min.into()).contains(&lane).then_some(op.outputs[0])
}
