//! Which values are live into and out of each block, found by walking up from their uses.

use lanewright_mir::{BlockId, Function};
use lanewright_support::{IdVec, Lists};

/// A block that reads a value, and whether it does so on its way out, as for a phi.
pub(crate) type Use = (BlockId, bool);

pub(crate) struct LiveSets<V> {
    live_in: Vec<(BlockId, V)>,
    live_out: Vec<(BlockId, V)>,
    /// For each block, the last searches that found their value live into it and out of it.
    marks: IdVec<BlockId, [u32; 2]>,
    searches: u32,
    pending: Vec<BlockId>,
}

impl<V: Copy> LiveSets<V> {
    pub(crate) fn new(function: &Function) -> Self {
        let count = function.block_count();
        Self {
            live_in: Vec::with_capacity(8 * count),
            live_out: Vec::with_capacity(8 * count),
            marks: (0..count).map(|_| [0; 2]).collect(),
            searches: 0,
            pending: Vec::new(),
        }
    }

    /// Adds a value that `birth` defines, and gives the steps that this took. If that would be
    /// more than `limit`, it adds nothing.
    pub(crate) fn add<'f>(
        &mut self,
        predecessors: impl Fn(BlockId) -> &'f [BlockId],
        value: V,
        birth: BlockId,
        uses: impl Iterator<Item = Use>,
        limit: usize,
    ) -> Option<usize> {
        self.searches += 1;
        let (known, mut steps) = ((self.live_in.len(), self.live_out.len()), 0);
        for (block, at_end) in uses {
            self.reach(value, birth, block, at_end);
            steps += 1;
        }
        while let Some(block) = self.pending.pop() {
            let predecessors = predecessors(block);
            steps += predecessors.len();
            if steps > limit {
                self.pending.clear();
                self.live_in.truncate(known.0);
                self.live_out.truncate(known.1);
                return None;
            }
            predecessors.iter().for_each(|&from| self.reach(value, birth, from, true));
        }
        Some(steps)
    }

    #[inline]
    fn reach(&mut self, value: V, birth: BlockId, block: BlockId, at_end: bool) {
        let [into, out] = &mut self.marks[block];
        if at_end && *out != self.searches {
            *out = self.searches;
            self.live_out.push((block, value));
        }
        if block != birth && *into != self.searches {
            *into = self.searches;
            self.live_in.push((block, value));
            self.pending.push(block);
        }
    }

    /// Without each block's own phis.
    pub(crate) fn live_in(&self) -> Lists<BlockId, V> {
        Lists::deal(self.marks.len(), self.live_in.iter().copied())
    }

    pub(crate) fn live_out(&self) -> Lists<BlockId, V> {
        Lists::deal(self.marks.len(), self.live_out.iter().copied())
    }
}
