//! Constant vectors: one of the modified immediates if the bits repeat, and otherwise a load.

use lanewright_arm_family::float_immediate;
use lanewright_arm_family::neon::constant::{ModifiedImmediate, repeated_bits};
use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Opcode, Operand, Type};
use smallvec::{SmallVec, smallvec};

use crate::inst;
use crate::select::load_from_pool;

/// The instruction that puts `bits` in both halves of a register, with its immediates.
fn modified_immediate(bits: u64) -> Option<(Opcode, SmallVec<[Operand; 2]>)> {
    let (row, byte) = match ModifiedImmediate::of(bits) {
        Some(ModifiedImmediate::Shifted { width, inverted, byte, at }) => {
            let rows = [[inst::MOVI_8H, inst::MVNI_8H], [inst::MOVI_4S, inst::MVNI_4S]];
            return Some((rows[width as usize / 32][usize::from(inverted)], smallvec![byte, at]));
        }
        Some(ModifiedImmediate::Mask(mask)) => (inst::MOVI_2D, mask),
        Some(ModifiedImmediate::Byte(byte)) => (inst::MOVI_16B, byte),
        Some(ModifiedImmediate::Float(float)) => (inst::FMOVI_4S, float),
        None => (inst::FMOVI_2D, float_immediate(bits, Type::F64)?),
    };
    Some((row, smallvec![byte]))
}

pub(crate) fn vector_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let bytes = s.b.constant_bytes(result.virt());
    match repeated_bits(&bytes).and_then(modified_immediate) {
        Some((row, immediates)) => {
            let operands = [result].into_iter().chain(immediates);
            s.emit(row, &operands.collect::<SmallVec<[Operand; 3]>>());
        }
        None => load_from_pool(s, result),
    }
    true
}
