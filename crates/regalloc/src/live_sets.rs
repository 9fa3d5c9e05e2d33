//! Which values are live into and out of each block, found by walking up from their uses.

use lanewright_mir::{BlockId, Function, VirtReg};
use lanewright_support::IdVec;

/// A block that reads a value, and whether it does so on its way out, as for a phi.
pub(crate) type Use = (BlockId, bool);

#[derive(Default)]
pub(crate) struct LiveSets {
    /// Without the block's own phis.
    pub(crate) live_in: IdVec<BlockId, Vec<VirtReg>>,
    pub(crate) live_out: IdVec<BlockId, Vec<VirtReg>>,
    search: Vec<Use>,
    visited: Vec<BlockId>,
}

impl LiveSets {
    pub(crate) fn new(function: &Function) -> Self {
        let mut sets = Self::default();
        sets.live_in.reset(function.block_count(), Vec::new());
        sets.live_out.reset(function.block_count(), Vec::new());
        sets
    }

    /// Adds a value that `birth` defines, and gives the steps that this took. If that would be
    /// more than `limit`, it adds nothing.
    pub(crate) fn add(
        &mut self,
        function: &Function,
        value: VirtReg,
        birth: BlockId,
        uses: impl Iterator<Item = Use>,
        limit: usize,
    ) -> Option<usize> {
        let Self { live_in, live_out, search, visited } = self;
        visited.clear();
        search.extend(uses);
        while let Some((block, at_end)) = search.pop() {
            visited.push(block);
            if at_end && live_out[block].last() != Some(&value) {
                live_out[block].push(value);
            }
            if block != birth && live_in[block].last() != Some(&value) {
                live_in[block].push(value);
                search.extend(function.block(block).predecessors.iter().map(|&from| (from, true)));
            }
            if visited.len() + search.len() > limit {
                search.clear();
                for &block in &*visited {
                    live_in[block].pop_if(|last| *last == value);
                    live_out[block].pop_if(|last| *last == value);
                }
                return None;
            }
        }
        Some(visited.len())
    }
}
