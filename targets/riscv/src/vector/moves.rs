//! Copies, spills and reloads of whole groups of vector registers.

use lanewright_mir::{Function, InstId, Note, Opcode, Operand, RegClass};

use super::configure::forgets_state;
use super::setting::{GROUPS, Kept, VectorType};
use crate::{MACHINE, class, inst, reg};

pub(crate) const WHOLE_LOADS: [Opcode; 4] =
    [inst::VL1R_V, inst::VL2R_V, inst::VL4R_V, inst::VL8R_V];
pub(crate) const WHOLE_STORES: [Opcode; 4] =
    [inst::VS1R_V, inst::VS2R_V, inst::VS4R_V, inst::VS8R_V];
const WHOLE_MOVES: [Opcode; 4] = [inst::VMV1R_V, inst::VMV2R_V, inst::VMV4R_V, inst::VMV8R_V];

/// The store and the load for a group of `class`.
pub(crate) fn transfer(class: RegClass) -> (Opcode, Opcode) {
    let size = GROUPS.iter().position(|&group| group == class).unwrap_or(0);
    (WHOLE_STORES[size], WHOLE_LOADS[size])
}

/// The instruction for a copy between these registers, if they are vector registers.
pub(crate) fn move_opcode(operands: &[Operand]) -> Option<Opcode> {
    let registers = &MACHINE.registers;
    let size = |operand: &Operand| {
        let units = registers.units(operand.as_phys()?) & registers.class(class::VR).units;
        units.0.count_ones().checked_ilog2()
    };
    Some(WHOLE_MOVES[size(&operands[0])?.min(size(&operands[1])?) as usize])
}

/// A move of whole registers traps if `vtype` is illegal, as it may be on entry, after a call and
/// after inline assembly, which may be a system call.
/// Nothing relies on the state where it may be so, and any setting will do there.
pub(crate) fn guard_moves(function: &mut Function) {
    let doubtful = doubtful_entries(function);
    let any = VectorType { element_bits: 8, ratio: 8, kept: Kept::NOTHING }.encode();
    let operands = [reg::ZERO.into(), Operand::imm(1), any];
    for position in 0..function.layout.len() {
        let (block, mut insts) = (function.layout[position], Vec::new());
        let mut is_doubtful = doubtful[block.index()];
        for id in std::mem::take(&mut function.block_mut(block).insts) {
            let inst = function.insts[id];
            if is_doubtful && WHOLE_MOVES.contains(&inst.opcode) {
                let guard =
                    function.add_target_inst(&MACHINE, inst::VSETIVLI, inst.location, &operands);
                insts.push(guard);
                if let Some(notes) = &mut function.notes {
                    let reason = "Makes vtype legal for a move of whole registers, which would trap \
                                  on what the caller, a call or inline assembly may have left.";
                    notes.push((guard, Note::Configures(reason.into())));
                }
            }
            is_doubtful = is_doubtful_after(function, is_doubtful, id);
            insts.push(id);
        }
        function.block_mut(block).insts = insts;
    }
}

/// For each block, whether `vtype` may be illegal at its start.
fn doubtful_entries(function: &Function) -> Vec<bool> {
    let mut doubtful = vec![false; function.block_count()];
    doubtful[function.layout[0].index()] = true;
    let mut pending = function.layout.clone();
    while let Some(block) = pending.pop() {
        let insts = function.block(block).insts.iter();
        if insts.fold(doubtful[block.index()], |was, &id| is_doubtful_after(function, was, id)) {
            let successors = function.block(block).successors.iter();
            pending.extend(
                successors.filter(|next| !std::mem::replace(&mut doubtful[next.index()], true)),
            );
        }
    }
    doubtful
}

fn is_doubtful_after(function: &Function, was_doubtful: bool, id: InstId) -> bool {
    match function.insts[id].opcode {
        inst::VSETVLI | inst::VSETIVLI => false,
        opcode if WHOLE_MOVES.contains(&opcode) => false,
        opcode => was_doubtful || forgets_state(opcode),
    }
}
