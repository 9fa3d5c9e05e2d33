//! Replaces a jump to a short block by a copy of that block.
//!
//! It saves the jump. For a computed `goto` it also gives the processor a branch to predict for
//! each place that leads there, which is what an interpreter's speed depends on.

use lanewright_mir::flow::Analyses;
use lanewright_mir::{BlockId, Effects, Function, FunctionFlags, InstId, Machine, OperandKind};
use smallvec::SmallVec;

use crate::Target;

/// The most instructions before the terminators of a block that is copied.
const SHORT: usize = 2;
const SHORT_BEFORE_GOTO: usize = 16;
/// Only a jump that runs at least this often for each call is worth more code.
const OFTEN: f32 = 0.4;
/// The most edges that the copies may add.
const MOST_EDGES: usize = 1 << 17;

#[inline(never)]
pub fn duplicate_tails(
    function: &mut Function,
    machine: &Machine,
    target: &dyn Target,
    analyses: &mut Analyses,
) {
    if function.layout.len() < 3 || function.flags.contains(FunctionFlags::SMALL) {
        return;
    }
    let layout = function.layout.clone();
    let mut placed = Vec::with_capacity(layout.len());
    let (mut edges, mut has_copies) = (0, false);
    for (position, &block) in layout.iter().enumerate() {
        placed.push(block);
        let mut last = block;
        // The first copy may end in a jump to a computed `goto`.
        for _ in 0..2 {
            let &[tail] = &function.block(last).successors[..] else { break };
            let jump = *function.block(last).insts.last().expect("a terminator");
            if layout.get(position + 1) == Some(&tail) {
                break;
            }
            let Some(is_goto) = shape_of(function, machine, tail) else { break };
            if function.insts[jump].opcode != target.jump_opcode()
                || function.first_terminator(last, machine) + 1 != function.block(last).insts.len()
                || tail == block
                || !is_goto
                    && (last != block
                        || !ends_well(function, machine, tail, layout.get(position + 1)))
                || edges > MOST_EDGES
            {
                break;
            }
            // The first copy changes the edges, so the loops are found before it.
            if analyses.loops(function).frequency(block) < OFTEN && !is_goto {
                break;
            }
            // What a debugger is told of a block holds only for the edges that it had.
            let (copy, original) = (function.add_block(), function.block(tail).clone());
            let insts: SmallVec<[InstId; 8]> =
                original.insts.iter().map(|&it| function.duplicate(it)).collect();
            edges += original.successors.len();
            function.block_mut(copy).insts.extend(insts);
            function.block_mut(copy).successors = original.successors;
            function.block_mut(last).successors[0] = copy;
            function.operands_mut(jump)[0] = copy.into();
            placed.push(copy);
            (last, has_copies) = (copy, true);
        }
    }
    if has_copies {
        function.layout = placed;
        function.find_predecessors();
        analyses.clear();
    }
}

/// If `id` is short enough to copy, whether it ends in a computed `goto`.
fn shape_of(function: &Function, machine: &Machine, id: BlockId) -> Option<bool> {
    let block = function.block(id);
    let last = *block.insts.last().filter(|_| block.insts.len() <= SHORT_BEFORE_GOTO)?;
    let is_plain = |&inst: &InstId| {
        let info = machine.info(function.insts[inst].opcode);
        let unusual = Effects::CALL | Effects::RETURN | Effects::SIDE_EFFECTS;
        info.map_or(function.insts[inst].opcode == lanewright_mir::opcode::COPY, |it| {
            !it.effects.intersects(unusual)
        })
    };
    let is_goto = function.operands_of(last).iter().all(|it| it.kind != OperandKind::Block)
        && block.successors.iter().all(|&to| function.block(to).label.is_some());
    let is_short =
        is_goto || block.successors.len() <= 2 && function.first_terminator(id, machine) <= SHORT;
    (is_short && !block.successors.is_empty() && block.insts.iter().all(is_plain))
        .then_some(is_goto)
}

/// Whether a copy of `tail` that stands before `next` takes fewer jumps than the way through `tail`.
fn ends_well(
    function: &Function,
    machine: &Machine,
    tail: BlockId,
    next: Option<&BlockId>,
) -> bool {
    let block = function.block(tail);
    let names_a_block =
        |&inst: &InstId| function.operands_of(inst).iter().any(|it| it.kind == OperandKind::Block);
    block.insts[function.first_terminator(tail, machine)..].iter().all(names_a_block)
        && next.is_some_and(|next| block.successors.contains(next))
}
