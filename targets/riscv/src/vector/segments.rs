//! The rows of loads and stores, and the sequences of registers that hold their fields.

use lanewright_mir::{Opcode, RegClass};

use super::setting::VectorType;
use crate::class::*;

/// By the size of a group, the classes of sequences of two, three, … of them.
const TUPLES: [&[RegClass]; 3] = [
    &[VRM1X2, VRM1X3, VRM1X4, VRM1X5, VRM1X6, VRM1X7, VRM1X8],
    &[VRM2X2, VRM2X3, VRM2X4],
    &[VRM4X2],
];

pub(crate) fn tuple_class(field: VectorType, fields: usize) -> Option<RegClass> {
    TUPLES.get(field.group())?.get(fields.checked_sub(2)?).copied()
}

/// The row for that many `fields` and elements or indices of `bits`, given that for one of bytes.
pub(crate) fn access_row(first: Opcode, fields: usize, bits: u32) -> Opcode {
    Opcode(first.0 + 4 * (fields as u16 - 1) + bits.ilog2() as u16 - 3)
}
