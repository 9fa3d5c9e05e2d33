//! An order of the blocks in which liveness is an interval.
//!
//! Every reachable block comes after one of its reachable predecessors, and so after all its
//! dominators. A value is then live only from its definition to its last use, or to the end of
//! the outermost loop that holds that use and not the definition. A *loop* here is the run of
//! blocks that a backward edge spans, extended until loops nest; irreducible ones are no exception.

use lanewright_mir::flow::reverse_post_order;
use lanewright_mir::{BlockId, Function};
use lanewright_support::IdVec;

const UNPLACED: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Order {
    pub(crate) blocks: Vec<BlockId>,
    /// The position of each block in `blocks`.
    pub(crate) rank: IdVec<BlockId, u32>,
    /// For each rank, the last block of the loop that starts there, or `NONE`.
    pub(crate) loop_ends: Vec<BlockId>,
    loops: Vec<(u32, u32)>,
}

impl Order {
    pub(crate) fn compute(&mut self, function: &Function) {
        if !self.follow_layout(function) {
            reverse_post_order(function, &mut self.blocks, &mut self.rank);
        }
        self.find_loops(function);
    }

    fn follow_layout(&mut self, function: &Function) -> bool {
        self.blocks.clear();
        self.rank.reset(function.block_count(), UNPLACED);
        for &block in &function.layout {
            let predecessors = &function.block(block).predecessors;
            if self.blocks.is_empty() || predecessors.iter().any(|&p| self.rank[p] != UNPLACED) {
                self.rank[block] = self.blocks.len() as u32;
                self.blocks.push(block);
            }
        }
        self.blocks.len() == function.layout.len()
    }

    fn find_loops(&mut self, function: &Function) {
        self.loop_ends.clear();
        self.loop_ends.resize(self.blocks.len(), BlockId::NONE);
        self.loops.clear();
        for (start, &block) in self.blocks.iter().enumerate().rev() {
            let latest = function.block(block).predecessors.iter().map(|&p| self.rank[p]).max();
            let Some(mut end) = latest.filter(|&end| end as usize >= start) else { continue };
            while let Some((_, inner_end)) = self.loops.pop_if(|inner| inner.0 <= end) {
                end = end.max(inner_end);
            }
            self.loops.push((start as u32, end));
            self.loop_ends[start] = self.blocks[end as usize];
        }
    }
}
