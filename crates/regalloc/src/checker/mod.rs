//! Proves an allocation right, knowing nothing of how it was found.
//!
//! The allocated function is compared with the original, which checks each instruction's
//! constraints and reduces it to reads, writes and moves. A data-flow analysis then finds which
//! values are in which registers and slots on *all* paths, and every read must find its own.
//!
//! An allocator must keep the ids, blocks and order of the original instructions. It may drop
//! phis, copies and rematerialisable or implicit definitions, swap operands that commute, leave
//! in its slot an operand that the target can fold, and split edges.
//!
//! It may add `COPY`, the target's spills, reloads and jumps, and repetitions of a
//! rematerialisable definition, whose result names the value by its `origin`.

mod actions;
mod constraints;
mod state;
mod values;

use std::collections::BTreeSet;
use std::fmt;

use lanewright_mir::{
    BlockFlags, BlockId, Function, InstId, OperandKind, Stage, SymbolTarget, UnitSet,
};
use lanewright_support::IdVec;

use self::actions::{Action, Decoder};
use self::state::{Shapes, State, Summary};
use self::values::Values;
use crate::Environment;

/// Why an allocation is wrong, and where in the allocated function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckError {
    pub block: BlockId,
    pub inst: Option<InstId>,
    pub message: String,
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "wrong register allocation in bb.{}: {}", self.block.0, self.message)
    }
}

impl std::error::Error for CheckError {}

/// Checks that `after` computes what `before`, a valid copy from before allocation, does.
pub fn check(
    before: &Function,
    after: &Function,
    environment: &Environment,
) -> Result<(), CheckError> {
    let file = &environment.machine.registers;
    let graph = Graph::new(before, after)?;
    let (values, shapes) = (Values::new(before, file), Shapes::new(file));
    let mut decoder = Decoder::new(before, after, environment, &graph, &values, &shapes);
    let mut actions: IdVec<BlockId, Vec<(InstId, Action)>> = IdVec::default();
    actions.reset(after.block_count(), Vec::new());
    for &block in &after.layout {
        actions[block] = decoder.block(block)?;
    }

    // States only ever lose facts, so a read that fails on the way also fails at the fixed point.
    let mut entries: IdVec<BlockId, Option<Summary>> = IdVec::default();
    entries.reset(after.block_count(), None);
    entries[after.layout[0]] = Some(Summary::default());
    let mut pending = BTreeSet::from([0]);
    while let Some(position) = pending.pop_first() {
        let block = after.layout[position];
        let mut state = State::new(entries[block].as_ref().expect("a pending block was reached"));
        // Only the state that ends a cycle is kept. Elsewhere, what arrives later is checked anew.
        if after.block(block).predecessors.iter().all(|&from| graph.position[from] < position) {
            entries[block] = None;
        }
        if after.block(block).flags.contains(BlockFlags::LANDING_PAD) {
            state.apply(&shapes, Action::Destroy(!UnitSet::EMPTY));
        }
        for &(inst, action) in &actions[block] {
            let (operand, place) = match (state.apply(&shapes, action), action) {
                (false, Action::Read { operand, register, .. }) => {
                    (operand, format!("${}", file.name_of(register)))
                }
                (false, Action::ReadSlot { operand, slot, .. }) => {
                    (operand, format!("%stack.{}", slot.0))
                }
                _ => continue,
            };
            let user = environment.machine.name_of(after.insts[inst].opcode);
            let message = format!("{user} does not find %{} in {place}", operand.0);
            return Err(CheckError { block, inst: Some(inst), message });
        }
        let exit = state.summary();
        for &successor in &after.block(block).successors {
            let arriving = if graph.is_original(successor) {
                exit.across_edge(&values, graph.source[block], successor)
            } else {
                exit.clone()
            };
            let merged = match &entries[successor] {
                Some(known) => known.meet(&arriving),
                None => arriving,
            };
            if entries[successor].as_ref() != Some(&merged) {
                entries[successor] = Some(merged);
                pending.insert(graph.position[successor]);
            }
        }
    }
    Ok(())
}

/// How the allocated function's blocks correspond to the original's.
struct Graph {
    original_count: usize,
    position: IdVec<BlockId, usize>,
    /// The two ends of the edge that a block splits. An original block is both of its own.
    source: IdVec<BlockId, BlockId>,
    target: IdVec<BlockId, BlockId>,
}

impl Graph {
    fn is_original(&self, block: BlockId) -> bool {
        block.index() < self.original_count
    }

    fn new(before: &Function, after: &Function) -> Result<Self, CheckError> {
        let fail = |block, message: &str| CheckError { block, inst: None, message: message.into() };
        let identity = || (0..after.block_count() as u32).map(BlockId).collect();
        let mut graph = Self {
            original_count: before.block_count(),
            position: IdVec::default(),
            source: identity(),
            target: identity(),
        };
        if after.stage != Stage::Allocated || after.layout.first() != before.layout.first() {
            return Err(fail(before.layout[0], "the stage or the entry is wrong"));
        }
        graph.position.reset(after.block_count(), usize::MAX);
        for (position, &block) in after.layout.iter().enumerate() {
            graph.position[block] = position;
            if graph.is_original(block) {
                continue;
            }
            let edges = (&after.block(block).predecessors[..], &after.block(block).successors[..]);
            let (&[from], &[to]) = edges else {
                return Err(fail(block, "a new block does not split one edge"));
            };
            let operands =
                after.block(from).insts.iter().rev().flat_map(|&id| after.operands_of(id));
            let mut named = operands.filter(|operand| operand.kind == OperandKind::Block);
            // An indirect branch follows the label, so all of them must come from one block.
            let takes_label = || {
                let is_direct = |other: &BlockId| {
                    let last = before.block(*other).insts.last().map(|&id| before.operands_of(id));
                    last.is_some_and(|operands| {
                        operands.iter().any(|o| o.kind == OperandKind::Block)
                    })
                };
                let uses_table = |other: &BlockId| {
                    let insts = before.block(*other).insts.iter();
                    insts.flat_map(|&id| before.operands_of(id)).any(|operand| {
                        operand.kind == OperandKind::Symbol
                            && matches!(
                                before.symbols[operand.symbol()].target,
                                SymbolTarget::JumpTable(_)
                            )
                    })
                };
                let mut others = before.block(to).predecessors.iter().filter(|&&p| p != from);
                after.block(block).label.is_some_and(|label| before.block(to).label == Some(label))
                    && others.all(|other| is_direct(other) || uses_table(other))
            };
            if !graph.is_original(from)
                || !graph.is_original(to)
                || before.block(to).flags.contains(BlockFlags::LANDING_PAD)
                || !(named.any(|each| each.block() == block)
                    || after.jump_targets.contains(&block)
                    || takes_label())
            {
                return Err(fail(block, "a new block is on an edge that cannot be split"));
            }
            (graph.source[block], graph.target[block]) = (from, to);
        }
        for &block in &before.layout {
            let successors = &after.block(block).successors;
            let placed = |block: &BlockId| graph.position[*block] != usize::MAX;
            let own = |next: &BlockId| graph.is_original(*next) || graph.source[*next] == block;
            let targets = successors.iter().map(|&successor| graph.target[successor]);
            if !placed(&block)
                || !successors.iter().all(|next| placed(next) && own(next))
                || !targets.eq(before.block(block).successors.iter().copied())
            {
                return Err(fail(block, "the block or one of its edges is lost"));
            }
        }
        Ok(graph)
    }
}
