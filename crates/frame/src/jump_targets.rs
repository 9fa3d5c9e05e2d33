//! Marks the places where an indirect jump may land, for processors that check.

use lanewright_mir::opcode::CFI_RESTORE_STATE;
use lanewright_mir::{BlockFlags, Effects, Function, FunctionFlags, Location, Machine, Opcode};

/// Puts the instruction `mark` at each of them. `longjmp` jumps to just after a call.
#[cold]
pub fn mark_jump_targets(function: &mut Function, machine: &Machine, mark: Opcode) {
    let mut is_target = vec![false; function.block_count()];
    function.jump_targets.iter().for_each(|block| is_target[block.index()] = true);
    let returns_twice = function.flags.contains(FunctionFlags::RETURNS_TWICE);
    let mark =
        |function: &mut Function| function.add_target_inst(machine, mark, Location::default(), &[]);
    for position in 0..function.layout.len() {
        let (block, mut insts) = (function.layout[position], Vec::new());
        let is_pad = function.block(block).flags.contains(BlockFlags::LANDING_PAD);
        let mut rest = std::mem::take(&mut function.block_mut(block).insts).into_iter().peekable();
        // The mark must not run under the rules that an epilogue or a frame before the block has left.
        while let Some(rule) = rest.next_if(|&id| function.insts[id].opcode == CFI_RESTORE_STATE) {
            insts.push(rule);
        }
        if is_pad || is_target[block.index()] || function.block(block).label.is_some() {
            insts.push(mark(function));
        }
        for id in rest {
            insts.push(id);
            if returns_twice && machine.effects(function.insts[id].opcode).contains(Effects::CALL) {
                insts.push(mark(function));
            }
        }
        function.block_mut(block).insts = insts;
    }
}
