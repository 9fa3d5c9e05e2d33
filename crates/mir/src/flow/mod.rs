//! Analyses of the control-flow graph. Each describes the function as it was when it was made.

mod dominators;
mod frequencies;
mod loops;

pub use dominators::Dominators;
pub use loops::{Loops, Place};

use lanewright_support::IdVec;

use crate::{BlockId, Function};

/// The loops of the function in hand, found once for the passes that leave its edges alone.
#[derive(Default)]
pub struct Analyses {
    loops: Option<Loops>,
}

impl Analyses {
    /// For another function, or one whose edges have changed.
    pub fn clear(&mut self) {
        self.loops = None;
    }

    pub fn loops(&mut self, function: &Function) -> &Loops {
        self.loops.get_or_insert_with(|| Loops::new(function))
    }
}

/// Fills `blocks` so that only edges which close a cycle lead backwards, and `rank` with the
/// position of each. Blocks that the entry does not reach come last.
pub fn reverse_post_order(
    function: &Function,
    blocks: &mut Vec<BlockId>,
    rank: &mut IdVec<BlockId, u32>,
) {
    const UNSEEN: u32 = u32::MAX;
    let mut search = Vec::with_capacity(function.layout.len());
    blocks.clear();
    rank.reset(function.block_count(), UNSEEN);
    for &root in &function.layout {
        if rank[root] != UNSEEN {
            continue;
        }
        let first = blocks.len();
        rank[root] = 0;
        let mut current = (root, function.block(root).successors.iter());
        loop {
            if let Some(&next) = current.1.rfind(|&&to| rank[to] == UNSEEN) {
                rank[next] = 0;
                let inner = (next, function.block(next).successors.iter());
                search.push(std::mem::replace(&mut current, inner));
                continue;
            }
            blocks.push(current.0);
            let Some(outer) = search.pop() else { break };
            current = outer;
        }
        blocks[first..].reverse();
        if blocks.len() == function.layout.len() {
            break;
        }
    }
    for (position, &block) in blocks.iter().enumerate() {
        rank[block] = position as u32;
    }
}
