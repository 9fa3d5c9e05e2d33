//! Atomics, and accesses that are not aligned.
//!
//! Fences follow the psABI's mapping, with the trailing one after a sequentially consistent store
//! that lets the code mix with that of either of its tables.

use lanewright_isel::select::Selector;
use lanewright_mir::AtomicOrdering::{AcqRel, Acquire, Release, SeqCst};
use lanewright_mir::opcode::G_LOAD;
use lanewright_mir::{InstId, MemAccess, MemFlags, Opcode, Operand, Type, VirtReg};

use super::address::{Address, address};
use super::compute;
use super::extension::sign_extended;
use crate::inst;
use crate::operands::{loop_orders, order};

#[inline]
fn is_misaligned(s: &Selector, memory: MemAccess) -> bool {
    memory.align.bytes() * 8 < memory.ty.lane_bits().into() && s.b.context.legality.strict_alignment
}

pub(super) fn memory(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Address> {
    let load = s.foldable(value, G_LOAD).filter(|&load| !irregular(s, load))?;
    s.will_access(s.b.function.insts[load].memory);
    address(s, load, s.operand(load, 1).virt())
}

/// Whether a load or store takes more than one instruction.
#[inline]
pub(super) fn irregular(s: &Selector, root: InstId) -> bool {
    let memory = s.b.function.insts[root].memory;
    matches!(memory.ordering, Acquire | Release | AcqRel | SeqCst) || is_misaligned(s, memory)
}

fn fence_if(s: &mut Selector, wanted: bool, opcode: Opcode) {
    if wanted && !s.access().flags.contains(MemFlags::SINGLE_THREAD) {
        s.emit(opcode, &[]);
    }
}

/// An integer type to assemble a misaligned access in, and the type and offset of each piece.
fn pieces(memory: MemAccess) -> (Type, impl Iterator<Item = (Type, u32)>) {
    let (bits, step) = (memory.ty.lane_bits(), memory.align.bytes() as u32);
    let offsets = (0..bits / 8).step_by(step as usize);
    (Type::int(bits.max(32)), offsets.map(move |offset| (Type::int(step * 8), offset)))
}

pub(super) fn irregular_load(s: &mut Selector, root: InstId) -> bool {
    let (result, pointer, memory) = (s.operand(root, 0), s.operand(root, 1), s.access());
    if !is_misaligned(s, memory) {
        let opcode =
            [inst::LBU, inst::LHU, inst::LW, inst::LD][memory.ty.natural_align().log2() as usize];
        fence_if(s, memory.ordering == SeqCst, inst::FENCE_RW_RW);
        s.emit(opcode, &[result, pointer, Operand::imm(0)]);
        fence_if(s, true, inst::FENCE_R_RW);
        return true;
    }
    let (b, (wide, pieces)) = (&mut s.b, pieces(memory));
    let mut whole = None;
    for (ty, offset) in pieces {
        let piece = b.load_part(ty, pointer.virt(), offset.into(), memory);
        let piece = b.zext(wide, piece);
        whole = Some(whole.map_or(piece, |lower| {
            let raised = b.shl(piece, offset * 8);
            b.or(lower, raised)
        }));
    }
    let whole = whole.expect("a misaligned access has pieces");
    let value = if memory.ty.is_float() { b.bitcast(memory.ty, whole) } else { whole };
    s.copy_to_result(root, value.into());
    true
}

pub(super) fn irregular_store(s: &mut Selector, root: InstId) -> bool {
    let (value, pointer, memory) = (s.operand(root, 0), s.operand(root, 1), s.access());
    if !is_misaligned(s, memory) {
        let opcode =
            [inst::SB, inst::SH, inst::SW, inst::SD][memory.ty.natural_align().log2() as usize];
        fence_if(s, true, inst::FENCE_RW_W);
        s.emit(opcode, &[pointer, Operand::imm(0), value]);
        fence_if(s, memory.ordering == SeqCst, inst::FENCE_RW_RW);
        return true;
    }
    let (b, (wide, pieces)) = (&mut s.b, pieces(memory));
    let is_zero = b.uniform_value(value.virt()) == Some(0);
    let bits = b.as_int(value.virt());
    let bits = b.anyext(wide, bits);
    for (ty, offset) in pieces {
        let lowered = if offset == 0 { bits } else { b.lshr(bits, offset * 8) };
        let piece = if is_zero { b.constant(ty, 0) } else { b.trunc(ty, lowered) };
        b.store_part(piece, pointer.virt(), offset.into(), memory);
    }
    true
}

pub(super) fn ordering(s: &mut Selector) -> Operand {
    order(s.access().ordering)
}

pub(super) fn compare_exchange(s: &mut Selector, root: InstId) -> bool {
    let &[old, exchanged, pointer, expected, new] = s.b.function.operands_of(root) else {
        return false;
    };
    let opcode = match s.type_of(old) {
        Type::I32 => inst::COMPARE_EXCHANGE_W,
        _ => inst::COMPARE_EXCHANGE_D,
    };
    let (expected, [first, last]) = (sign_extended(s, expected), loop_orders(s.access().ordering));
    s.emit(opcode, &[old, pointer, first, last, expected, new]);
    let difference = compute(s, inst::XOR, [old.virt().into(), expected]);
    s.emit(inst::SLTIU, &[exchanged, difference, Operand::imm(1)]);
    true
}

pub(super) fn fence(s: &mut Selector, _: InstId) -> bool {
    let opcode = match s.access().ordering {
        Acquire => inst::FENCE_R_RW,
        Release => inst::FENCE_RW_W,
        AcqRel => inst::FENCE_TSO,
        _ => inst::FENCE_RW_RW,
    };
    fence_if(s, true, opcode);
    true
}

pub(super) fn drop_hint(_: &mut Selector, _: InstId) -> bool {
    true
}
