//! The basic allocator: the heaviest interval first, spilled everywhere if nothing is free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::assignment::{Assignment, Stage};
use super::{Declined, Result, Strategy};

pub(super) struct Basic;

impl Strategy for Basic {
    fn assign(&self, state: &mut Assignment) -> Result {
        state.place_members();
        let mut heap = BinaryHeap::new();
        loop {
            // Weights are not negative, so their bits are in their order.
            let new = state.queue.drain(..);
            heap.extend(new.map(|id| (state.intervals[id].weight.to_bits(), Reverse(id))));
            let Some((_, Reverse(id))) = heap.pop() else { return Ok(()) };
            if let Some(register) = state.free_register(id) {
                state.assign(id, register);
            } else if state.intervals[id].stage != Stage::Minimal {
                state.spill(id);
            } else {
                let (register, victims) = state.cheapest_eviction(id).ok_or(Declined)?;
                state.evict(id, register, victims);
            }
        }
    }
}
