//! The greedy allocator: the longest interval first, so that short ones fill the gaps.
//!
//! One that finds nothing free evicts lighter ones. Failing that it waits until all others have
//! their places, and is then split: around a region in which a register is free, around its loops,
//! around calls, into runs within blocks, and at last into single sites.

use std::collections::BinaryHeap;

use lanewright_mir::PhysReg;

use super::assignment::{Assignment, IntervalId, Stage};
use super::regions::Regions;
use super::{Declined, Point, Result, STEP, Strategy};

/// How often the parts of a web are split across blocks again.
const MOST_SPLITS: u8 = 3;
/// An interval with more points than this for each of its sites is split without a search for a
/// register. It would gain little by one, and a search takes time in proportion to its length.
const SPARSE: Point = 1024 * STEP;

pub(super) struct Greedy {
    /// Looking for regions takes most of the time.
    pub(super) finds_regions: bool,
    pub(super) save_cost: f32,
}

/// An interval's place in the queue, in one word: first tries before second ones, then the longer
/// and then the older.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u64);

impl Turn {
    const FIRST_TRY: u64 = 1 << 63;

    fn new(id: IntervalId, size: Point) -> Self {
        Self(Self::FIRST_TRY | u64::from(size) << 32 | u64::from(!id.0))
    }

    fn deferred(self) -> Self {
        Self(self.0 & !Self::FIRST_TRY)
    }

    fn interval(self) -> IntervalId {
        IntervalId(!(self.0 as u32))
    }
}

impl Strategy for Greedy {
    fn assign(&self, state: &mut Assignment) -> Result {
        state.place_members();
        let (mut heap, mut regions) = (BinaryHeap::new(), Regions::new(state.flow));
        loop {
            heap.extend(state.queue.drain(..).map(|id| Turn::new(id, state.intervals[id].size)));
            let Some(turn) = heap.pop() else { break };
            let id = turn.interval();
            let stage = state.intervals[id].stage;
            let is_global = matches!(stage, Stage::Loop(_) | Stage::Region(..MOST_SPLITS));
            match stage {
                _ if place(state, id, is_global, self.save_cost) => {}
                _ if is_global && turn != turn.deferred() => heap.push(turn.deferred()),
                _ if is_global
                    && self.finds_regions
                    && regions.split(state, id, self.save_cost) => {}
                Stage::Loop(depth) if state.split_around_loops(id, depth) => {}
                _ if is_global && state.split_around_calls(id, f32::INFINITY) => {}
                Stage::Minimal => return Err(Declined),
                Stage::Local => state.spill(id),
                _ => state.split_into_runs(id),
            }
        }
        follow_hints(state);
        Ok(())
    }
}

/// Gives the interval a register, or splits it because the register is not worth saving. Says
/// whether it could.
fn place(state: &mut Assignment, id: IntervalId, is_global: bool, save_cost: f32) -> bool {
    if (state.intervals[id].size / SPARSE) as usize > state.sites_of(id).len() {
        return false;
    }
    match state.free_register(id) {
        Some(register) if !is_global || !state.needs_saving(register) => state.assign(id, register),
        Some(_) if state.split_around_calls(id, save_cost / 2.0) => {}
        Some(_) if state.intervals[id].cost < save_cost => state.split_into_runs(id),
        Some(register) => state.assign(id, register),
        None => match state.cheapest_eviction(id) {
            Some((register, victims)) => state.evict(id, register, victims),
            None => return false,
        },
    }
    true
}

/// An interval that was placed before its partners moves to their register if that is free.
fn follow_hints(state: &mut Assignment) {
    for id in state.intervals.ids() {
        let current = state.intervals[id].register;
        if current == PhysReg::NONE || !state.intervals[id].has_hints {
            continue;
        }
        let hints = state.hints(id);
        let now = hints.iter().find(|hint| hint.0 == current).map_or(0.0, |hint| hint.1);
        let mut better = hints.iter().take_while(|hint| hint.1 > now).map(|hint| hint.0);
        if let Some(register) = better.find(|&r| !state.needs_saving(r) && state.is_free(id, r)) {
            state.unassign(id);
            state.assign(id, register);
        }
    }
}
