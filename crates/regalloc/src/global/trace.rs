//! A record of what a global allocator did with one function, for those who want to draw it.

use lanewright_mir::{BlockId, Function, PhysReg, VirtReg};

use super::assignment::{Assignment, IntervalId};
use super::{Point, STEP};

/// A place in the function as it was before allocation.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub block: BlockId,
    /// From the start of the block, in quarters of an instruction. An instruction reads in its
    /// second quarter and writes in its fourth.
    pub quarter: u32,
}

#[derive(Clone, Debug)]
pub struct TracedInterval {
    /// From where to where it holds each value. The stretch follows [`Trace::order`].
    pub segments: Vec<([Moment; 2], VirtReg)>,
    /// `NONE` if it was split or spilled.
    pub register: PhysReg,
    pub weight: f32,
    /// Whether the value is computed again rather than kept in a slot.
    pub is_recomputed: bool,
}

/// What was done to an interval for which no register was free, or none was worth its price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// It lost this register to the interval with this number.
    Evicted(PhysReg, usize),
    SplitAroundRegion,
    SplitAroundLoops,
    SplitAroundCalls,
    SplitIntoRuns,
    Spilled,
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub interval: usize,
    pub decision: Decision,
    /// How many intervals there were. Those that are made before the next event are the pieces.
    pub interval_count: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub order: Vec<BlockId>,
    /// In the order in which they were made.
    pub intervals: Vec<TracedInterval>,
    pub events: Vec<Event>,
}

impl Assignment<'_> {
    #[inline]
    pub(super) fn note(&mut self, id: IntervalId, decision: Decision) {
        if let Some(events) = &mut self.events {
            let interval_count = self.intervals.len();
            events.push(Event { interval: id.index(), decision, interval_count });
        }
    }

    /// `function` is not yet rewritten.
    #[cold]
    pub(super) fn trace(&self, function: &Function) -> Trace {
        // All phis of a block share one step, and so do all terminators.
        let moment = |point: Point, is_end: bool| {
            let block = self.flow.owner_of(point - Point::from(is_end));
            let info = &self.flow.blocks[block];
            let quarter = match (point - info.start).checked_sub(STEP) {
                _ if point == info.end => STEP * function.block(block).insts.len() as u32,
                Some(past_phis) => STEP * info.phi_count as u32 + past_phis,
                None => 0,
            };
            Moment { block, quarter }
        };
        let intervals = self.intervals.iter().map(|(id, interval)| TracedInterval {
            segments: (self.segments_of(id).iter())
                .map(|it| {
                    (
                        [moment(it.start, false), moment(it.end, true)],
                        self.live.values[it.value].register,
                    )
                })
                .collect(),
            register: interval.register,
            weight: interval.weight,
            is_recomputed: !self.live.values[interval.web].home.is_memory(),
        });
        Trace {
            order: self.flow.order.clone(),
            intervals: intervals.collect(),
            events: self.events.clone().unwrap_or_default(),
        }
    }
}
