//! Analyses of the control-flow graph. Each describes the function as it was when it was made.

mod dominators;
mod frequencies;
mod loops;

pub use dominators::Dominators;
pub use loops::{Loops, Place};

use lanewright_support::IdVec;

use crate::{BlockId, Function};

/// Fills `blocks` so that only edges which close a cycle lead backwards, and `rank` with the
/// position of each. Blocks that the entry does not reach come last.
pub fn reverse_post_order(
    function: &Function,
    blocks: &mut Vec<BlockId>,
    rank: &mut IdVec<BlockId, u32>,
) {
    const UNSEEN: u32 = u32::MAX;
    let mut search = smallvec::SmallVec::<[(BlockId, usize); 32]>::new();
    blocks.clear();
    rank.reset(function.block_count(), UNSEEN);
    for &root in &function.layout {
        if rank[root] != UNSEEN {
            continue;
        }
        let first = blocks.len();
        rank[root] = 0;
        search.push((root, function.block(root).successors.len()));
        while let Some((block, untried)) = search.pop() {
            let Some(index) = untried.checked_sub(1) else {
                blocks.push(block);
                continue;
            };
            search.push((block, index));
            let successor = function.block(block).successors[index];
            if rank[successor] == UNSEEN {
                rank[successor] = 0;
                search.push((successor, function.block(successor).successors.len()));
            }
        }
        blocks[first..].reverse();
    }
    for (position, &block) in blocks.iter().enumerate() {
        rank[block] = position as u32;
    }
}
