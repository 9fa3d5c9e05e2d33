//! Memory operands, atomics and prefetches.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::{G_FCONSTANT, G_LOAD};
use lanewright_mir::{AtomicOrdering, InstId, MemFlags, Operand, VirtReg};

use super::address::{Address, address};
use super::condition::Condition;
use super::constant::pool;
use crate::inst;

#[inline]
pub(super) fn memory(s: &mut Selector, _: InstId, value: VirtReg) -> Option<Address> {
    if s.b.floats(value) {
        return (s.b.function.definition(value).0 == G_FCONSTANT).then(|| pool(s, value));
    }
    let load = s.foldable(value, G_LOAD)?;
    let access = s.b.function.insts[load].memory;
    s.will_access(access);
    address(s, load, s.operand(load, 1).virt())
}

/// One pointer names another place in each segment.
pub(super) fn updated(s: &mut Selector, load: InstId, pointer: VirtReg) -> Option<Address> {
    if s.b.function.insts[load].memory.space != s.access().space {
        return None;
    }
    address(s, load, pointer)
}

pub(super) fn sequentially_consistent(s: &Selector, root: InstId) -> bool {
    s.b.function.insts[root].memory.ordering == AtomicOrdering::SeqCst
}

pub(super) fn plain(s: &Selector, root: InstId) -> bool {
    s.b.function.insts[root].memory.is_plain()
}

pub(super) fn compare_exchange(s: &mut Selector, root: InstId) -> bool {
    let &[old, exchanged, pointer, expected, new] = s.b.function.operands_of(root) else {
        return false;
    };
    let Some([base, index, scale, displacement]) = address(s, root, pointer.virt()) else {
        return false;
    };
    let opcode = match s.type_of(old).lane_bits() {
        8 => inst::LOCK_CMPXCHG8MR,
        16 => inst::LOCK_CMPXCHG16MR,
        32 => inst::LOCK_CMPXCHG32MR,
        _ => inst::LOCK_CMPXCHG64MR,
    };
    s.emit(opcode, &[old, base, index, scale, displacement, expected, new]);
    s.emit(inst::SETCC, &[exchanged, Condition::EQUAL.into()]);
    true
}

/// Loads and stores are already ordered, except a store before a load.
pub(super) fn fence(s: &mut Selector, root: InstId) -> bool {
    let single_thread = s.b.function.insts[root].memory.flags.contains(MemFlags::SINGLE_THREAD);
    if sequentially_consistent(s, root) && !single_thread {
        s.emit(inst::MFENCE, &[]);
    }
    true
}

pub(super) fn prefetch(s: &mut Selector, root: InstId) -> bool {
    let &[pointer, _, locality, is_data] = s.b.function.operands_of(root) else { return false };
    let opcodes = [inst::PREFETCHNTA, inst::PREFETCHT2, inst::PREFETCHT1, inst::PREFETCHT0];
    if let Some(address) = address(s, root, pointer.virt()).filter(|_| is_data != Operand::imm(0)) {
        s.emit(opcodes[locality.small_imm() as usize % 4], &address);
    }
    true
}
