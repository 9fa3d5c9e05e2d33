//! Gives each comparison of `a && b` and `a || b` a branch of its own, and weighs the branches
//! that have no weights by what they compare. A loop gets a block before it, for what it sheds.
//!
//! The odds are after Ball and Larus, "Branch Prediction for Free" (1993): things are seldom equal,
//! null or negative.

use lanewright_mir::flow::{Analyses, Loops};
use lanewright_mir::opcode::*;
use lanewright_mir::{BlockId, FloatPredicate, Function, IntPredicate, Operand, VirtReg};
use lanewright_support::Span;

use crate::Context;

/// The most branches that one becomes. Each new edge rewrites the phis that it leads to.
const MOST_PARTS: usize = 8;
const MOST_PREDECESSORS: usize = 256;
const LIKELY: u32 = 5;
const UNLIKELY: u32 = 3;

#[inline(never)]
pub fn shape_branches(function: &mut Function, context: Context, analyses: &mut Analyses) {
    let joins = |&block: &BlockId| junction(function, block).is_some();
    if !context.target.costs().joins_comparisons && function.layout.iter().any(joins) {
        let mut pending = Vec::new();
        for first in std::mem::take(&mut function.layout) {
            pending.push(first);
            let mut parts = 1;
            while let Some(block) = pending.pop() {
                let next = (parts < MOST_PARTS).then(|| split(function, first, block, parts > 1));
                match next.flatten() {
                    Some(next) => {
                        pending.extend([next, block]);
                        parts += 1;
                    }
                    None => function.layout.push(block),
                }
            }
        }
    }
    add_preheaders(function);
    // The passes that follow ask what is rare or in a loop, which these mild weights do not change.
    analyses.clear();
    let loops = analyses.loops(function);
    loops.order.iter().for_each(|&block| weigh(function, loops, block));
}

/// The operands of a conditional branch that ends `block`.
fn branch(function: &Function, block: BlockId) -> Option<(VirtReg, [BlockId; 2])> {
    let last = *function.block(block).insts.last()?;
    match (function.insts[last].opcode, function.operands_of(last)) {
        (G_BRCOND, &[truth, yes, no]) if yes != no => {
            Some((truth.virt(), [yes.block(), no.block()]))
        }
        _ => None,
    }
}

/// The two truths that `block` branches on, and whether either suffices.
fn junction(function: &Function, block: BlockId) -> Option<([VirtReg; 2], bool)> {
    match function.definition(branch(function, block)?.0) {
        (opcode @ (G_AND | G_OR), &[_, x, y]) => Some(([x.virt(), y.virt()], opcode == G_OR)),
        _ => None,
    }
}

/// How often `block` reads `value` before its branch, if it defines it.
fn readers(function: &Function, block: BlockId, value: VirtReg) -> Option<usize> {
    let (_, insts) = function.block(block).insts.split_last()?;
    let rest = &insts[insts.iter().rposition(|&it| it == function.registers[value].def)?..];
    let operands = rest.iter().flat_map(|&it| function.operands_of(it));
    Some(operands.filter(|it| it.as_use() == Some(value)).count())
}

/// Moves the second half of the condition to a new block, and returns that. `block` is a part of `whole`.
/// A nested condition is still read by the junction that was split before.
fn split(
    function: &mut Function,
    whole: BlockId,
    block: BlockId,
    is_nested: bool,
) -> Option<BlockId> {
    let ((truth, targets), (parts, either)) =
        (branch(function, block)?, junction(function, block)?);
    let (settled, open) = (targets[usize::from(!either)], targets[usize::from(either)]);
    let compares =
        |&part: &VirtReg| matches!(function.definition(part).0, G_ICMP | G_FCMP | G_AND | G_OR);
    let is_crowded = |&to: &BlockId| function.block(to).predecessors.len() > MOST_PREDECESSORS;
    if !parts.iter().any(compares)
        || readers(function, whole, truth) != Some(usize::from(is_nested))
        || targets.iter().any(is_crowded)
    {
        return None;
    }
    let (next, first) = (function.add_block(), *function.block(block).insts.last()?);
    let second = function.duplicate(first);
    function.operands_mut(second)[0] = parts[1].into();
    function.operands_mut(first)[0] = parts[0].into();
    function.operands_mut(first)[1 + usize::from(either)] = next.into();

    let old = function.block_mut(block);
    let (successors, weights) = (old.successors.clone(), old.known_weights().map(<[u32]>::to_vec));
    let at = usize::from(successors[1] == open);
    old.successors[at] = next;
    // Each of the two branches takes half of the way to the block that they share.
    if let Some(mut weights) = weights {
        weights[1 - at] /= 2;
        old.weights[1 - at] = weights[1 - at];
        old.weights[at] = weights[at].saturating_add(weights[1 - at]);
        function.block_mut(next).weights = weights;
    }
    let new = function.block_mut(next);
    new.insts.push(second);
    new.predecessors.push(block);
    new.successors = successors;
    function.replace_predecessor(open, block, next);
    add_predecessor_like(function, settled, block, next);
    Some(next)
}

/// Makes `block` take from `new` what it takes from `old`.
fn add_predecessor_like(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    function.block_mut(block).predecessors.push(new);
    for index in 0.. {
        let phi = function.block(block).insts[index];
        if function.insts[phi].opcode != G_PHI {
            break;
        }
        let pair = function.operands_of(phi)[1..].chunks(2).find(|pair| pair[1].block() == old);
        let (added, start) =
            ([pair.expect("one for each edge")[0], Operand::from(new)], function.operands.len());
        function.operands.extend_from_within(function.insts[phi].operands.range());
        function.operands.extend(added);
        function.insts[phi].operands = Span::since(start, &function.operands);
    }
}

/// Splits the one edge into each loop, if its block can also go elsewhere.
fn add_preheaders(function: &mut Function) {
    let mut is_placed = vec![false; function.block_count()];
    let layout = Vec::with_capacity(function.layout.len() + 8);
    for head in std::mem::replace(&mut function.layout, layout) {
        let predecessors = &function.block(head).predecessors;
        let mut entries = predecessors.iter().filter(|from| is_placed[from.index()]);
        if let (Some(&from), None, 2..) = (entries.next(), entries.next(), predecessors.len())
            && let Some((_, targets)) = branch(function, from)
        {
            let (before, last) = (
                function.add_block(),
                function.block(from).insts[function.block(from).insts.len() - 1],
            );
            let jump = function.add_inst(G_BR, function.insts[last].location, &[head.into()]);
            function.operands_mut(last)[1 + usize::from(targets[1] == head)] = before.into();
            function
                .block_mut(from)
                .successors
                .iter_mut()
                .filter(|to| **to == head)
                .for_each(|to| *to = before);
            let block = function.block_mut(before);
            block.insts.push(jump);
            block.predecessors.push(from);
            block.successors.push(head);
            function.replace_predecessor(head, from, before);
            function.layout.push(before);
        }
        is_placed[head.index()] = true;
        function.layout.push(head);
    }
}

/// Loops and cold paths say more than a comparison does.
fn weigh(function: &mut Function, loops: &Loops, block: BlockId) {
    let Some((truth, targets)) = branch(function, block) else { return };
    let is_ordinary =
        |to: &BlockId| !loops.blocks[*to].is_cold && loops.is_inside(loops.blocks[block].head, *to);
    if function.block(block).known_weights().is_none()
        && targets.iter().all(is_ordinary)
        && let Some(is_likely) = guess(function, truth)
    {
        let block = function.block_mut(block);
        let weight =
            |&to: &BlockId| if (to == targets[0]) == is_likely { LIKELY } else { UNLIKELY };
        block.weights.clear();
        block.weights.extend(block.successors.iter().map(weight));
    }
}

fn guess(function: &Function, truth: VirtReg) -> Option<bool> {
    use IntPredicate::*;
    match function.definition(truth) {
        (G_FCMP, &[_, predicate, ..]) => match predicate.float_predicate() {
            FloatPredicate::Oeq | FloatPredicate::Ueq | FloatPredicate::Uno => Some(false),
            FloatPredicate::One | FloatPredicate::Une | FloatPredicate::Ord => Some(true),
            _ => None,
        },
        (G_ICMP, &[_, predicate, x, y]) => {
            let (predicate, bound) = (predicate.int_predicate(), function.constant_value(y.virt()));
            let tests_flags = function.definition(x.virt()).0 == G_AND;
            match (predicate, bound) {
                (Eq | Ne, _) if function.type_of(x.virt()).is_pointer() => Some(predicate == Ne),
                (Eq | Ne, Some(0 | -1)) if !tests_flags => Some(predicate == Ne),
                (Slt, Some(0 | 1)) | (Sle, Some(0)) => Some(false),
                (Sgt, Some(0 | -1)) | (Sge, Some(0)) => Some(true),
                _ => None,
            }
        }
        _ => None,
    }
}
