//! Loads that are folded, accesses that are ordered or unaligned, fences and prefetches.

use lanewright_arm_family::lane_scale;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::G_LOAD;
use lanewright_mir::{InstId, MemFlags, Operand, Type, VirtReg};

use super::address::{Address, address, address_in};
use crate::inst;
use crate::operands::Mode;

pub(super) fn memory(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Address> {
    let load = s.fold_plain_load(value)?;
    Some(address_in(s, Mode::Short, s.operand(load, 1).virt()))
}

#[inline]
pub(super) fn ordered(s: &Selector, root: InstId) -> bool {
    let ordering = s.b.function.insts[root].memory.ordering;
    ordering.acquires() || ordering.releases()
}

/// A barrier follows whatever acquires, and so a sequentially consistent store has one on each side.
pub(super) fn ordered_access(s: &mut Selector, root: InstId) -> bool {
    let (value, memory) = (s.operand(root, 0), s.access());
    let Some([base, offset, index]) = address(s, root, s.operand(root, 1).virt()) else {
        return false;
    };
    let size = lane_scale(memory.ty) as usize;
    if s.opcode(root) == G_LOAD {
        s.emit([inst::LDRB, inst::LDRH, inst::LDR][size], &[value, base, offset, index]);
    } else {
        s.emit(inst::DMB, &[]);
        s.emit([inst::STRB, inst::STRH, inst::STR][size], &[base, offset, index, value]);
    }
    if memory.ordering.acquires() {
        s.emit(inst::DMB, &[]);
    }
    true
}

/// `vldr` and `vstr` fault on an address that is no multiple of four.
#[inline]
pub(super) fn unaligned(s: &Selector, root: InstId) -> bool {
    s.b.function.insts[root].memory.align.bytes() < 4
}

pub(super) fn load_by_words(s: &mut Selector, root: InstId) -> bool {
    let (result, pointer, memory) = (s.operand(root, 0), s.operand(root, 1).virt(), s.access());
    let low = s.b.load_part(Type::I32, pointer, 0, memory).into();
    if memory.ty == Type::F32 {
        s.emit(inst::VMOV_S_R, &[result, low]);
    } else {
        let high = s.b.load_part(Type::I32, pointer, 4, memory).into();
        s.emit(inst::VMOV_D_RR, &[result, low, high]);
    }
    true
}

pub(super) fn store_by_words(s: &mut Selector, root: InstId) -> bool {
    let (value, pointer, memory) = (s.operand(root, 0), s.operand(root, 1).virt(), s.access());
    let [low, high] = [Type::I32; 2].map(|ty| s.b.register(ty));
    if memory.ty == Type::F32 {
        s.emit(inst::VMOV_R_S, &[low.into(), value]);
    } else {
        s.emit(inst::VMOV_RR_D, &[low.into(), high.into(), value]);
        s.b.store_part(high, pointer, 4, memory);
    }
    s.b.store_part(low, pointer, 0, memory);
    true
}

pub(super) fn fence(s: &mut Selector, _: InstId) -> bool {
    if !s.access().flags.contains(MemFlags::SINGLE_THREAD) {
        s.emit(inst::DMB, &[]);
    }
    true
}

pub(super) fn prefetch(s: &mut Selector, root: InstId) -> bool {
    let is_data = s.operand(root, 3) != Operand::imm(0);
    s.emit(if is_data { inst::PLD } else { inst::PLI }, &[s.operand(root, 0)]);
    true
}
