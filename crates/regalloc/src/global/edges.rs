//! Puts blocks on edges, by changing whatever leads along them: an operand, a jump table, or the
//! label of a block that only one indirect branch reaches.
//!
//! A block with an edge that none of these can split is *sealed*, and so is a landing pad. It is
//! entered with everything in memory, so its edges need only stores, which can go before the
//! branch and harm no other successor.

use lanewright_mir::{
    BlockFlags, BlockId, Function, InstId, JumpTableId, Machine, OperandKind, SymbolTarget,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Environment;

/// An edge that gets a block with these instructions.
pub(super) struct Split {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) insts: Vec<InstId>,
}

/// What can be changed about the edges of a function.
pub(super) struct Exits {
    tables: FxHashMap<BlockId, Vec<JumpTableId>>,
    /// The edges that are taken by a block's address.
    indirect: FxHashSet<(BlockId, BlockId)>,
    pub(super) sealed: Vec<BlockId>,
}

impl Exits {
    pub(super) fn new(function: &Function, machine: &Machine) -> Self {
        let mut exits = Self {
            tables: FxHashMap::default(),
            indirect: FxHashSet::default(),
            sealed: Vec::new(),
        };
        let (mut owners, mut entered) = (FxHashMap::default(), FxHashSet::default());
        for &from in &function.layout {
            let block = function.block(from);
            if block.flags.contains(BlockFlags::LANDING_PAD) {
                exits.sealed.push(from);
            }
            let names_a_block = |&inst: &InstId| {
                function.operands_of(inst).iter().any(|each| each.kind == OperandKind::Block)
            };
            let terminators = &block.insts[function.first_terminator(from, machine)..];
            if block.successors.is_empty() || terminators.iter().all(names_a_block) {
                continue;
            }
            let operands = block.insts.iter().flat_map(|&inst| function.operands_of(inst));
            let mut listed: FxHashSet<BlockId> = FxHashSet::default();
            for operand in operands.filter(|each| each.kind == OperandKind::Symbol) {
                if let SymbolTarget::JumpTable(table) = function.symbols[operand.symbol()].target {
                    let targets = function.jump_tables[table].of(&function.jump_targets);
                    if *owners.entry(table).or_insert(from) != from {
                        exits.sealed.extend(targets);
                    }
                    exits.tables.entry(from).or_default().push(table);
                    listed.extend(targets);
                }
            }
            for &to in block.successors.iter().filter(|&to| !listed.contains(to)) {
                let target = function.block(to);
                exits.indirect.insert((from, to));
                if target.predecessors.len() > 1 && (target.label.is_none() || !entered.insert(to))
                {
                    exits.sealed.push(to);
                }
            }
        }
        exits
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
        let layout = Vec::with_capacity(function.layout.len() + splits.len());
        for from in std::mem::replace(&mut function.layout, layout) {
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
        function.find_predecessors();
    }
}
