//! Removes the jumps that the order of the blocks makes needless.
//!
//! Edges go straight past blocks that only jump, a jump to the next block is dropped, and a
//! conditional branch to the next block is inverted. From here on a block may fall through.

use lanewright_mir::opcode::CFI_RESTORE_STATE;
use lanewright_mir::{BlockId, Effects, Function, InstId, Machine, Opcode, OperandKind};
use lanewright_support::IdVec;

use crate::Target;

/// One worker's branch folder.
#[derive(Debug, Default)]
pub struct BranchFolder {
    /// Where an edge into each block leads instead; the block itself if it stays.
    destinations: IdVec<BlockId, BlockId>,
    /// Unwind rules of removed blocks, which pass to the next block that stays.
    rules: Vec<InstId>,
}

impl BranchFolder {
    pub fn run(&mut self, function: &mut Function, machine: &Machine, target: &dyn Target) {
        let jump = target.jump_opcode();
        self.skip_detours(function, machine, target);
        for position in 1..function.layout.len() {
            let (block, next) = (function.layout[position - 1], function.layout[position]);
            fall_through(function, target, jump, block, next);
        }
    }

    /// Leads edges straight past the blocks that only jump.
    pub fn skip_detours(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        target: &dyn Target,
    ) {
        if self.find_detours(function, machine, target.jump_opcode()) {
            self.remove_detours(function, machine);
        }
    }

    /// The block that stays and that an edge into `block` leads to.
    fn destination(&mut self, block: BlockId) -> BlockId {
        let mut block = block;
        while self.destinations[block] != block {
            self.destinations[block] = self.destinations[self.destinations[block]];
            block = self.destinations[block];
        }
        block
    }

    /// Says whether any block only jumps.
    fn find_detours(&mut self, function: &Function, machine: &Machine, jump: Opcode) -> bool {
        let mut found = false;
        for (&previous, &id) in function.layout.iter().zip(&function.layout[1..]) {
            let block = function.block(id);
            let last = match block.insts[..] {
                [last] => last,
                [rule, last] if function.insts[rule].opcode == CFI_RESTORE_STATE => last,
                _ => continue,
            };
            if function.insts[last].opcode != jump
                || block.label.is_some()
                || !block.flags.is_empty()
            {
                continue;
            }
            // An edge that falls through has no operand to redirect.
            let is_barrier = |&inst: &InstId| {
                machine.effects(function.insts[inst].opcode).contains(Effects::BARRIER)
            };
            if !function.block(previous).insts.last().is_some_and(is_barrier) {
                continue;
            }
            if !std::mem::replace(&mut found, true) {
                self.destinations.reset(function.block_count(), BlockId::NONE);
                self.destinations
                    .values_mut()
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(to, id)| *to = BlockId(id));
            }
            // In a cycle of jumps, the last block becomes its own destination and so stays.
            self.destinations[id] = self.destination(function.operands_of(last)[0].block());
        }
        found
    }

    fn remove_detours(&mut self, function: &mut Function, machine: &Machine) {
        let mut kept = 0;
        for position in 0..function.layout.len() {
            let id = function.layout[position];
            let block = function.block_mut(id);
            block.predecessors.clear();
            if self.destinations[id] != id {
                block.insts.pop();
                self.rules.append(&mut block.insts);
                block.successors.clear();
                continue;
            }
            if !self.rules.is_empty() {
                block.insts.splice(..0, self.rules.drain(..));
            }
            function.layout[kept] = id;
            kept += 1;
        }
        self.rules.clear();
        function.layout.truncate(kept);

        for position in 0..kept {
            let block = function.layout[position];
            let successors = std::mem::take(&mut function.block_mut(block).successors);
            if successors.iter().any(|&to| self.destinations[to] != to) {
                self.redirect_branches(function, machine, block);
            }
            for to in successors {
                function.add_edge(block, self.destination(to));
            }
        }
        for to in &mut function.jump_targets {
            *to = self.destination(*to);
        }
    }

    fn redirect_branches(&mut self, function: &mut Function, machine: &Machine, block: BlockId) {
        for position in (0..function.block(block).insts.len()).rev() {
            let inst = function.block(block).insts[position];
            if !machine.effects(function.insts[inst].opcode).contains(Effects::TERMINATOR) {
                break;
            }
            for operand in function.operands_mut(inst) {
                if operand.kind == OperandKind::Block {
                    *operand = self.destination(operand.block()).into();
                }
            }
        }
    }
}

/// Drops the jump that ends `block`, if it or the branch before it leads to `next`.
fn fall_through(
    function: &mut Function,
    target: &dyn Target,
    jump: Opcode,
    block: BlockId,
    next: BlockId,
) {
    let Some((&last, rest)) = function.block(block).insts.split_last() else { return };
    if function.insts[last].opcode != jump {
        return;
    }
    let elsewhere = function.operands_of(last)[0];
    if elsewhere.block() != next {
        let Some(&branch) = rest.last() else { return };
        let at = function.operands_of(branch).iter().position(|&operand| operand == next.into());
        match at {
            Some(at) if target.invert_branch(function, branch) => {
                function.operands_mut(branch)[at] = elsewhere
            }
            _ => return,
        }
    }
    function.block_mut(block).insts.pop();
}
