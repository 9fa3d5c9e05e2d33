//! Loads that are folded, accesses that are ordered, fences and prefetches.

use lanewright_isel::select::Selector;
use lanewright_mir::AtomicOrdering::Acquire;
use lanewright_mir::{InstId, MemFlags, Operand, VirtReg};

use super::address::{Address, address};
use crate::inst;

pub(super) fn memory(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Address> {
    let load = s.fold_plain_load(value)?;
    address(s, load, s.operand(load, 1).virt())
}

#[inline]
pub(super) fn ordered(s: &Selector, root: InstId) -> bool {
    let ordering = s.b.function.insts[root].memory.ordering;
    ordering.acquires() || ordering.releases()
}

pub(super) fn fence(s: &mut Selector, _: InstId) -> bool {
    let access = s.access();
    if !access.flags.contains(MemFlags::SINGLE_THREAD) {
        s.emit(if access.ordering == Acquire { inst::DMB_ISHLD } else { inst::DMB_ISH }, &[]);
    }
    true
}

/// The operation says what the line is for, which cache it goes to, and whether it stays there.
pub(super) fn prefetch(s: &mut Selector, root: InstId) -> bool {
    let [writes, locality, is_data] = [1, 2, 3].map(|at| s.operand(root, at).small_imm());
    let purpose = if is_data == 0 { 1 } else { (writes & 1) << 1 };
    let place = if locality == 0 { 1 } else { (3 - locality.clamp(1, 3)) << 1 };
    s.emit(inst::PRFM, &[s.operand(root, 0), Operand::imm(purpose << 3 | place)]);
    true
}
