//! The greedy allocator: the longest interval first, so that short ones fill the gaps.
//!
//! One that finds nothing free evicts lighter ones. Failing that it is split: around its loops,
//! then around calls, then into runs within blocks, and at last into single sites.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lanewright_mir::PhysReg;

use super::assignment::{Assignment, IntervalId, Stage};
use super::{Declined, Result, Strategy};

/// Saving and restoring a callee-saved register, in instructions for each call of the function.
/// It is below two because later intervals may use the register for nothing.
const SAVE_COST: f32 = 1.0;

pub(super) struct Greedy;

impl Strategy for Greedy {
    fn assign(&self, state: &mut Assignment) -> Result {
        let mut heap = BinaryHeap::new();
        loop {
            heap.extend(state.queue.drain(..).map(|id| (state.intervals[id].size, Reverse(id))));
            let Some((_, Reverse(id))) = heap.pop() else { break };
            place(state, id)?;
        }
        follow_hints(state);
        Ok(())
    }
}

fn place(state: &mut Assignment, id: IntervalId) -> Result {
    let (stage, cost) = (state.intervals[id].stage, state.intervals[id].cost);
    let is_global = matches!(stage, Stage::Region(_) | Stage::Remainder);
    if let Some(register) = state.free_register(id) {
        if is_global && state.needs_saving(register) {
            if state.split_around_calls(id, SAVE_COST / 2.0) {
                return Ok(());
            } else if cost < SAVE_COST {
                state.split_into_runs(id);
                return Ok(());
            }
        }
        state.assign(id, register);
    } else if let Some((register, victims)) = state.cheapest_eviction(id) {
        for victim in victims {
            state.unassign(victim);
            state.queue.push(victim);
        }
        state.assign(id, register);
    } else {
        match stage {
            Stage::Region(depth) if state.split_around_loops(id, depth) => {}
            _ if is_global && state.split_around_calls(id, f32::INFINITY) => {}
            Stage::Minimal => return Err(Declined),
            Stage::Local => state.spill(id),
            _ => state.split_into_runs(id),
        }
    }
    Ok(())
}

/// An interval that was placed before its partners moves to their register if that is free.
fn follow_hints(state: &mut Assignment) {
    for id in state.intervals.ids() {
        let current = state.intervals[id].register;
        if current == PhysReg::NONE {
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
