//! Scalable vectors in the procedure call standard.

use lanewright_isel::Result;
use lanewright_isel::call::{Part, Place, Usage};
use lanewright_mir::{PhysReg, Unsupported};

use super::is_mask;
use crate::abi::REGISTERS;
use crate::reg::{P0, Z0};

const PREDICATES: u8 = 4;

/// Gives the `parts` of one value consecutive registers, and says so. If too few are left, it
/// leaves those for later arguments.
pub(crate) fn take_registers(parts: &mut [Part], usage: &mut Usage) -> bool {
    let (first, limit, used) = match is_mask(parts[0].ty) {
        true => (P0, PREDICATES, &mut usage.mask_registers),
        false => (Z0, REGISTERS, &mut usage.float_registers),
    };
    if parts[0].whole.unnamed || usize::from(*used) + parts.len() > limit.into() {
        return false;
    }
    for part in parts {
        part.place = Place::Register(PhysReg(first.0 + u16::from(*used)));
        *used += 1;
    }
    true
}

/// The same for an argument, which is otherwise marked to go by reference.
pub(crate) fn place_argument(parts: &mut [Part], usage: &mut Usage) -> Result<bool> {
    if take_registers(parts, usage) {
        return Ok(true);
    } else if parts[0].whole.array_leaves > 1 {
        return Err(Unsupported::new(
            "an array of scalable vectors that the registers cannot take",
        ));
    }
    parts.iter_mut().for_each(|part| part.by_reference = true);
    Ok(false)
}
