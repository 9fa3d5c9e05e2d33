//! The shape of each block, and its edges against its terminators and its phis.

use rustc_hash::FxHashSet;

use super::{Complaint, Result, Verifier, require};
use crate::opcode::{ARGUMENTS, UNREACHABLE};
use crate::{BlockFlags, BlockId, Effects, OperandKind, Stage, SymbolTarget};

type Edges = FxHashSet<(BlockId, BlockId)>;

impl Verifier<'_> {
    pub(super) fn check_edges(&self) -> Result {
        let function = self.function;
        let mut edges = Edges::default();
        for &from in &function.layout {
            let mut successors = function.block(from).successors.iter();
            let valid = successors.all(|&to| self.is_placed(to) && edges.insert((from, to)));
            self.at_block(
                from,
                require(valid, "has a successor twice, or one that is not placed"),
            )?;
        }
        let mut unmatched = edges.clone();
        for &to in &function.layout {
            let predecessors = &function.block(to).predecessors;
            let valid = predecessors.iter().all(|&from| unmatched.remove(&(from, to)));
            self.at_block(
                to,
                require(valid, "has a predecessor twice, or one that does not lead to it"),
            )?;
        }
        for (position, &block) in function.layout.iter().enumerate() {
            let known = |&to: &BlockId| !unmatched.contains(&(block, to));
            let complete = function.block(block).successors.iter().all(known);
            self.at_block(block, require(complete, "is not a predecessor of its successor"))?;
            let is_entered = position == 0 && !function.block(block).predecessors.is_empty();
            self.at_block(block, require(!is_entered, "is the entry and has a predecessor"))?;
            self.check_order(block, position, &edges)?;
            self.at_block(block, self.check_exits(block, position, &edges))?;
        }
        Ok(())
    }

    /// Phis, then other instructions, then terminators, of which only the last is a barrier.
    fn check_order(&self, id: BlockId, position: usize, edges: &Edges) -> Result {
        let (function, block) = (self.function, self.function.block(id));
        let (mut in_phis, mut previous) = (true, Effects::empty());
        for &inst in &block.insts {
            let effects = self.effects(inst);
            let check = || {
                require(!previous.contains(Effects::BARRIER), "follows a barrier")?;
                let ends = |effects: Effects| effects.contains(Effects::TERMINATOR);
                require(ends(effects) || !ends(previous), "follows a terminator")?;
                if function.insts[inst].opcode == ARGUMENTS {
                    let is_entered = position == 0 || block.flags.contains(BlockFlags::LANDING_PAD);
                    let is_first = in_phis || function.stage >= Stage::Allocated;
                    require(is_entered && is_first, "is not where the function is entered")?;
                }
                if !self.is_phi(inst) {
                    return Ok(());
                }
                require(in_phis, "follows an instruction that is no phi")?;
                let pairs = function.operands_of(inst)[1..].chunks(2);
                let sources: FxHashSet<BlockId> =
                    pairs.clone().map(|pair| pair[1].block()).collect();
                let matching = [pairs.len(), sources.len()] == [block.predecessors.len(); 2]
                    && sources.iter().all(|&from| edges.contains(&(from, id)));
                require(matching, "does not have one operand for each predecessor")
            };
            self.at_inst(inst, check())?;
            (in_phis, previous) = (in_phis && self.is_phi(inst), effects);
        }
        Ok(())
    }

    fn check_exits(&self, id: BlockId, position: usize, edges: &Edges) -> Complaint {
        let (function, block) = (self.function, self.function.block(id));
        let mut named = FxHashSet::default();
        let mut is_indirect = false;
        for &inst in &block.insts[function.first_terminator(id, self.machine)..] {
            let opcode = function.insts[inst].opcode;
            let mut names_a_block = false;
            for operand in function.operands_of(inst) {
                if operand.kind == OperandKind::Block {
                    names_a_block = true;
                    named.insert(operand.block());
                } else if operand.kind == OperandKind::Symbol
                    && let SymbolTarget::JumpTable(table) =
                        function.symbols[operand.symbol()].target
                {
                    names_a_block = true;
                    named.extend(function.jump_tables[table].of(&function.jump_targets));
                }
            }
            let leaves = opcode == UNREACHABLE || self.effects(inst).contains(Effects::RETURN);
            is_indirect |= !names_a_block && !leaves;
        }
        if !block.insts.last().is_some_and(|&last| self.effects(last).contains(Effects::BARRIER)) {
            require(function.stage == Stage::Final, "does not end in an unconditional terminator")?;
            // Without successors, it ends in a call that does not return.
            if !block.successors.is_empty() {
                named.insert(*function.layout.get(position + 1).ok_or("falls off the function")?);
            }
        }
        let listed = named.iter().all(|&to| edges.contains(&(id, to)));
        require(listed, "goes to a block that is not among its successors")?;
        let is_reached = |to: &BlockId| {
            named.contains(to) || function.block(*to).flags.contains(BlockFlags::LANDING_PAD)
        };
        let explained = is_indirect || block.successors.iter().all(is_reached);
        require(explained, "has a successor that no terminator goes to")
    }
}
