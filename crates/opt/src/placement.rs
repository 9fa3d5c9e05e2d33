//! Orders the blocks so that the frequent edges fall through, and rare code is out of the way.
//!
//! Blocks are joined into chains along edges, the most frequent first (Pettis and Hansen, "Profile
//! Guided Code Positioning", 1990). A loop is thus broken at its rarest edge, which rotates it.

use lanewright_mir::flow::Analyses;
use lanewright_mir::{BlockFlags, BlockId, Function};
use lanewright_support::IdVec;

/// An edge that is its block's only one costs a whole jump if it does not fall through.
const JUMP: f32 = 1.3;
/// Among equals, the order of the source wins, and a loop is broken at the edge that repeats it.
const NEIGHBOUR: f32 = 1.01;
const BACKWARDS: f32 = 0.98;
/// A block that runs this much more rarely than its function goes to the end.
const RARE: f32 = 1.0 / 256.0;

#[derive(Clone, Copy)]
struct Link {
    next: BlockId,
    has_previous: bool,
    /// For the first block of a chain its last, and for the last its first.
    other_end: BlockId,
}

#[inline(never)]
pub fn place_blocks(function: &mut Function, analyses: &mut Analyses) {
    if function.layout.len() < 3 {
        return;
    }
    let (loops, entry) = (analyses.loops(function), function.layout[0]);
    let is_rare = |block: BlockId| {
        loops.frequency(block) < RARE || loops.blocks[block].is_cold && !loops.blocks[entry].is_cold
    };
    let mut edges = Vec::with_capacity(2 * function.layout.len());
    for (position, &from) in function.layout.iter().enumerate() {
        let shares = loops.shares(function, from);
        for (&to, share) in function.block(from).successors.iter().zip(&shares) {
            // A table or an unwinder leads there wherever it is.
            if shares.len() > 2
                || function.block(to).flags.contains(BlockFlags::LANDING_PAD)
                || is_rare(from) != is_rare(to)
            {
                continue;
            }
            let mut weight = loops.frequency(from) * if shares.len() == 1 { JUMP } else { *share };
            weight *= if function.layout.get(position + 1) == Some(&to) { NEIGHBOUR } else { 1.0 };
            weight *= if loops.blocks[to].position <= loops.blocks[from].position {
                BACKWARDS
            } else {
                1.0
            };
            edges.push((u64::from(!weight.to_bits()) << 32 | u64::from(from.0), from, to));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);

    let unlinked = |id| Link { next: BlockId::NONE, has_previous: false, other_end: id };
    let mut links: IdVec<BlockId, Link> = loops.blocks.ids().map(unlinked).collect();
    for (_, from, to) in edges {
        if links[from].next == BlockId::NONE
            && !links[to].has_previous
            && links[from].other_end != to
        {
            let (first, last) = (links[from].other_end, links[to].other_end);
            (links[from].next, links[to].has_previous) = (to, true);
            (links[first].other_end, links[last].other_end) = (last, first);
        }
    }

    let chain = |first: BlockId| std::iter::successors(Some(first), |&it| links[it].next.some());
    let firsts = loops.order.iter().copied().filter(|&it| it != entry && !links[it].has_previous);
    let (usual, rare) =
        (firsts.clone().filter(|&it| !is_rare(it)), firsts.filter(|&it| is_rare(it)));
    function.layout.clear();
    [entry].into_iter().chain(usual).chain(rare).for_each(|it| function.layout.extend(chain(it)));
}
