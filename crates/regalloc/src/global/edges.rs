//! Puts blocks on edges, by changing whatever leads along them: an operand, a jump table, or the
//! label of a block that only one indirect branch reaches.

use std::collections::{HashMap, HashSet};

use lanewright_mir::{BlockId, Function, InstId, JumpTableId, OperandKind, SymbolTarget};

use super::flow::Flow;
use super::{Declined, Result};
use crate::Environment;

/// An edge that gets a block with these instructions.
pub(super) struct Split {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) insts: Vec<InstId>,
}

/// What can be changed about the edges of a function.
pub(super) struct Exits {
    tables: HashMap<BlockId, Vec<JumpTableId>>,
    /// The edges that are taken by a block's address.
    indirect: HashSet<(BlockId, BlockId)>,
}

impl Exits {
    /// Declines unless every one of `splits` can be made.
    pub(super) fn new(function: &Function, flow: &Flow, splits: &[Split]) -> Result<Self> {
        let mut exits = Self { tables: HashMap::new(), indirect: HashSet::new() };
        let (mut owners, mut entries) = (HashMap::new(), HashMap::new());
        for &from in function.layout.iter().filter(|_| !splits.is_empty()) {
            let block = function.block(from);
            let names_a_block = |&inst: &InstId| {
                function.operands_of(inst).iter().any(|each| each.kind == OperandKind::Block)
            };
            let terminators = &block.insts[flow.blocks[from].first_terminator..];
            let is_direct = terminators.iter().all(names_a_block);
            let operands = block.insts.iter().flat_map(|&inst| function.operands_of(inst));
            let mut listed: HashSet<BlockId> = HashSet::new();
            for operand in operands.filter(|each| each.kind == OperandKind::Symbol) {
                if let SymbolTarget::JumpTable(table) = function.symbols[operand.symbol()].target {
                    if is_direct || *owners.entry(table).or_insert(from) != from {
                        return Err(Declined);
                    }
                    exits.tables.entry(from).or_default().push(table);
                    listed.extend(function.jump_tables[table].of(&function.jump_targets));
                }
            }
            for &to in block.successors.iter().filter(|&to| !is_direct && !listed.contains(to)) {
                exits.indirect.insert((from, to));
                *entries.entry(to).or_insert(0) += 1;
            }
        }
        let is_stuck = |split: &Split| {
            exits.indirect.contains(&(split.from, split.to))
                && (function.block(split.to).label.is_none() || entries[&split.to] > 1)
        };
        if splits.iter().any(is_stuck) { Err(Declined) } else { Ok(exits) }
    }

    /// Puts each new block right after the one that its edge leaves. `splits` is sorted by that.
    pub(super) fn split(
        &self,
        function: &mut Function,
        environment: &Environment,
        splits: &[Split],
    ) {
        if splits.is_empty() {
            return;
        }
        let mut detours = vec![BlockId::NONE; function.block_count()];
        for from in std::mem::take(&mut function.layout) {
            function.layout.push(from);
            let rest = &splits[splits.partition_point(|split| split.from < from)..];
            let own = &rest[..rest.partition_point(|split| split.from == from)];
            if own.is_empty() {
                continue;
            }
            let first_terminator = function.first_terminator(from, environment.machine);
            let location = function.insts[function.block(from).insts[first_terminator]].location;
            for &Split { to, ref insts, .. } in own {
                let id = function.add_block();
                let jump = environment.target.jump(function, location, to);
                if self.indirect.contains(&(from, to)) {
                    function.block_mut(id).label = function.block_mut(to).label.take();
                }
                function.block_mut(id).insts.extend(insts.iter().chain([&jump]));
                function.block_mut(id).successors.push(to);
                function.layout.push(id);
                detours[to.index()] = id;
            }
            // A table that is named twice is met again with the new blocks in it.
            let detour = |to: BlockId| detours.get(to.index()).and_then(|d| d.some()).unwrap_or(to);
            for index in first_terminator..function.block(from).insts.len() {
                let operands = function.operands_mut(function.block(from).insts[index]).iter_mut();
                for operand in operands.filter(|each| each.kind == OperandKind::Block) {
                    *operand = detour(operand.block()).into();
                }
            }
            for &table in self.tables.get(&from).into_iter().flatten() {
                let targets = &mut function.jump_targets[function.jump_tables[table].range()];
                targets.iter_mut().for_each(|to| *to = detour(*to));
            }
            function.block_mut(from).successors.iter_mut().for_each(|to| *to = detour(*to));
            own.iter().for_each(|split| detours[split.to.index()] = BlockId::NONE);
        }
        // Searching a long list of predecessors once for each split would be quadratic.
        let layout = std::mem::take(&mut function.layout);
        layout.iter().for_each(|&block| function.block_mut(block).predecessors.clear());
        for &from in &layout {
            for index in 0..function.block(from).successors.len() {
                let to = function.block(from).successors[index];
                function.block_mut(to).predecessors.push(from);
            }
        }
        function.layout = layout;
    }
}
