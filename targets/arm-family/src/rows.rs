//! Finds a row from the first of its family. Both descriptions list a family from narrow to wide.

use lanewright_mir::{Opcode, Type};

/// The row that comes `steps` after `first` in its family.
#[inline]
pub const fn sibling(first: Opcode, steps: u32) -> Opcode {
    Opcode(first.0 + steps as u16)
}

/// The row for a register that holds `ty`, given the one for registers of 32 bits.
#[inline]
pub const fn sized(narrow: Opcode, ty: Type) -> Opcode {
    sibling(narrow, (ty.lane_bits() > 32) as u32)
}

/// The logarithm of the bytes of a scalar, or of a lane.
#[inline]
pub const fn lane_scale(ty: Type) -> u32 {
    ty.lane_bits().ilog2() - 3
}
