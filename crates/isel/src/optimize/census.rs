//! Removes dead instructions, cycles of phis too, and counts the uses of what is left.

use lanewright_mir::{BlockId, Effects, Function, InstFlags, InstId, Machine, VirtReg};
use lanewright_support::IdVec;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The block of its definition; `NONE` if it floats.
    pub block: BlockId,
    pub uses: u32,
}

pub(super) type Census = IdVec<VirtReg, Entry>;

pub(super) const UNKNOWN: Entry = Entry { block: BlockId::NONE, uses: 0 };

/// Whether `id` stays even if nothing reads its results.
fn is_root(function: &Function, machine: &Machine, id: InstId) -> bool {
    let inst = &function.insts[id];
    !inst.opcode.is_generic()
        || machine.effects(inst.opcode).intersects(Effects::OBSERVABLE)
        || !inst.memory.is_plain()
        || inst.flags.contains(InstFlags::STRICT)
}

pub(super) fn take(function: &mut Function, machine: &Machine) -> Census {
    let (mut census, mut is_live) = (Census::default(), vec![false; function.insts.len()]);
    census.reset(function.registers.len(), UNKNOWN);
    let mut pending = Vec::with_capacity(function.insts.len());
    for &id in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
        if is_root(function, machine, id) {
            is_live[id.index()] = true;
            pending.push(id);
        }
    }
    while let Some(id) = pending.pop() {
        for value in function.operands_of(id).iter().filter_map(|operand| operand.as_use()) {
            census[value].uses += 1;
            let info = &function.registers[value];
            if !info.floats && !std::mem::replace(&mut is_live[info.def.index()], true) {
                pending.push(info.def);
            }
        }
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        function.block_mut(block).insts.retain(|id| is_live[id.index()]);
        for &id in &function.block(block).insts {
            let results = function.operands_of(id).iter().filter_map(|operand| operand.as_def());
            results.for_each(|result| census[result].block = block);
        }
    }
    census
}
