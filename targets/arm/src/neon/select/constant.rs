//! Constant vectors: a modified immediate, a repeated core register, or else a load.

use lanewright_arm_family::neon::constant::{ModifiedImmediate, repeated_bits};
use lanewright_arm_family::neon::{arranged, arranged_from, bytes_of, filling};
use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, MemAccess, Type};

use crate::inst::*;

pub(crate) fn vector_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let (ty, bytes) = (s.type_of(result), s.b.constant_bytes(result.virt()));
    let (bits, lanes) = (repeated_bits(&bytes), |width| filling(ty.min_bits(), Type::int(width)));
    let of_any_lanes = |first| arranged(first, bytes_of(ty));
    let repeating =
        |width| bits.filter(|bits| bits.rotate_left(width) == *bits).map(|bits| (width, bits));
    match (bits.and_then(ModifiedImmediate::of), repeating(16).or(repeating(32))) {
        (Some(ModifiedImmediate::Mask(mask)), _) => {
            s.emit(of_any_lanes(VMOV_MASK_8B), &[result, mask])
        }
        (Some(ModifiedImmediate::Byte(byte)), _) => s.emit(of_any_lanes(VMOVI_8B), &[result, byte]),
        (Some(ModifiedImmediate::Float(float)), _) => {
            s.emit(of_any_lanes(VMOV_FLOAT_8B), &[result, float])
        }
        (Some(ModifiedImmediate::Shifted { width, inverted, byte, at }), _) => {
            let first = if inverted { VMVNI_4H } else { VMOVI_4H };
            s.emit(arranged_from(Type::I16.times(4), first, lanes(width)), &[result, byte, at]);
        }
        (None, Some((width, bits))) => {
            let lane = s.b.constant(Type::I32, ((bits >> (64 - width)) as i32).into());
            s.emit(arranged(VDUP_8B, lanes(width)), &[result, lane.into()]);
        }
        (None, None) => {
            let data = s.b.function.constant_data(&bytes, ty.natural_align());
            let address = s.b.symbol_address(data);
            s.will_access(MemAccess::new(ty, ty.natural_align()));
            s.emit(if ty.min_bits() > 64 { VLD1_Q1 } else { VLD1_D1 }, &[result, address.into()]);
        }
    }
    true
}
