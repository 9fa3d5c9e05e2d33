//! How often each block runs. Weights count first, then cold paths, then the shape of loops.

use std::ops::Range;

use lanewright_support::IdVec;
use smallvec::SmallVec;

use super::Loops;
use crate::opcode::UNREACHABLE;
use crate::{BlockFlags, BlockId, Function};

/// How often a loop is taken to repeat if its branches have no weights.
const TRIPS: f32 = 8.0;
const MOST_TRIPS: f32 = 1000.0;
/// The odds of an edge to a block from which every path is cold.
const COLD: f32 = 1.0 / 1024.0;
const FREQUENCIES: Range<f32> = 1e-4..1e12;

/// An edge that a profile never saw may still be taken.
fn odds_of(weight: u32) -> f32 {
    (weight as f32).max(0.125)
}

impl Loops {
    pub(super) fn estimate_frequencies(
        &mut self,
        function: &Function,
        forward: &[BlockId],
        rank: &IdVec<BlockId, u32>,
    ) {
        for &id in forward.iter().rev() {
            let block = function.block(id);
            let is_cold = |to: &BlockId| self.blocks[*to].is_cold;
            self.blocks[id].is_cold =
                block.flags.intersects(BlockFlags::COLD | BlockFlags::LANDING_PAD)
                    || match block.successors[..] {
                        [] => block
                            .insts
                            .last()
                            .is_some_and(|&it| function.insts[it].opcode == UNREACHABLE),
                        _ => block.successors.iter().all(is_cold),
                    };
        }
        self.blocks[function.layout[0]].frequency = 1.0;
        for &id in forward {
            let trips = if self.blocks[id].head == id { self.trips(function, id) } else { 1.0 };
            // The exits of an inner loop may add up to more than its entries.
            let most = self.blocks.get(self.around(id)).map_or(1.0, |outer| outer.frequency);
            let place = &mut self.blocks[id];
            let frequency =
                (place.frequency.min(most) * trips).clamp(FREQUENCIES.start, FREQUENCIES.end);
            (place.frequency, place.trips) = (frequency, trips);
            for (&to, share) in function.block(id).successors.iter().zip(&self.shares(function, id))
            {
                if rank[to] > rank[id] {
                    self.blocks[to].frequency += frequency * share;
                }
            }
        }
    }

    /// The probability of each successor of `id`.
    #[inline]
    pub fn shares(&self, function: &Function, id: BlockId) -> SmallVec<[f32; 2]> {
        let (block, own) = (function.block(id), &self.blocks[id]);
        let weights = block.known_weights();
        let odds = |at: usize, to: BlockId| match weights {
            Some(weights) => odds_of(weights[at]),
            None if self.blocks[to].is_cold && !own.is_cold => COLD,
            None if self.is_inside(own.head, to) => 1.0,
            None => 1.0 / (self.blocks[own.head].trips - 1.0).max(1.0),
        };
        match block.successors[..] {
            ref few @ ([] | [_]) => SmallVec::from_buf_and_len([1.0; 2], few.len()),
            [first, second] => {
                let (first, second) = (odds(0, first), odds(1, second));
                [first / (first + second), second / (first + second)].into()
            }
            ref many => {
                let all = many.iter().enumerate().map(|(at, &to)| odds(at, to));
                let total: f32 = all.clone().sum();
                all.map(|share| share / total).collect()
            }
        }
    }

    /// From the weights of the branches that may leave the loop at its top or at its bottom.
    fn trips(&self, function: &Function, head: BlockId) -> f32 {
        let latches = function.block(head).predecessors.iter().copied();
        let latches = latches.filter(|&from| from != head && self.is_inside(head, from));
        let (mut leaving, mut is_known) = (0.0, false);
        for block in latches.chain([head]).map(|id| function.block(id)) {
            let leaves = |to: &BlockId| !self.is_inside(head, *to);
            match block.known_weights() {
                _ if !block.successors.iter().any(leaves) => {}
                Some(weights) => {
                    let edges = block.successors.iter().zip(weights).filter(|edge| leaves(edge.0));
                    let total: f32 = weights.iter().map(|&weight| odds_of(weight)).sum();
                    leaving += edges.map(|(_, &weight)| odds_of(weight)).sum::<f32>() / total;
                    is_known = true;
                }
                None => leaving += 1.0 / TRIPS,
            }
        }
        if is_known { (1.0 / leaving).clamp(1.0, MOST_TRIPS) } else { TRIPS }
    }
}
