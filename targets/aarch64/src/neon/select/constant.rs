//! Constant vectors: one of the modified immediates if the bits repeat, and otherwise a load.

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Opcode, Operand, Type};
use smallvec::{SmallVec, smallvec};

use crate::inst;
use crate::operands::float_immediate;
use crate::select::load_from_pool;

/// The instruction that puts `bits` in both halves of a register, with its immediates.
fn modified_immediate(bits: u64) -> Option<(Opcode, SmallVec<[i32; 2]>)> {
    let (bytes, repeats) = (bits.to_le_bytes(), |width| bits.rotate_left(width) == bits);
    if bytes.iter().all(|byte| matches!(byte, 0 | 0xff)) {
        let mask = bytes.iter().rev().fold(0, |mask, byte| mask << 1 | i32::from(byte & 1));
        return Some((inst::MOVI_2D, smallvec![mask]));
    } else if repeats(8) {
        return Some((inst::MOVI_16B, smallvec![bytes[0].into()]));
    }
    let forms = [
        (inst::MOVI_8H, 16, bits),
        (inst::MVNI_8H, 16, !bits),
        (inst::MOVI_4S, 32, bits),
        (inst::MVNI_4S, 32, !bits),
    ];
    let shifted =
        forms.into_iter().filter(|form| repeats(form.1)).find_map(|(row, width, bits)| {
            let lane = bits & ((1 << width) - 1);
            let at = lane.trailing_zeros() & !7;
            (lane >> at <= 0xff).then(|| (row, smallvec![(lane >> at) as i32, at as i32]))
        });
    let (row, ty) =
        if repeats(32) { (inst::FMOVI_4S, Type::F32) } else { (inst::FMOVI_2D, Type::F64) };
    shifted.or_else(|| Some((row, smallvec![float_immediate(bits, ty)?.small_imm()])))
}

pub(crate) fn vector_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let bytes = s.b.constant_bytes(result.virt());
    let halves = bytes.first_chunk().filter(|&first| Some(first) == bytes.last_chunk());
    match halves.and_then(|&half| modified_immediate(u64::from_le_bytes(half))) {
        Some((row, immediates)) => {
            let operands = [result].into_iter().chain(immediates.into_iter().map(Operand::imm));
            s.emit(row, &operands.collect::<SmallVec<[Operand; 3]>>());
        }
        None => load_from_pool(s, result),
    }
    true
}
