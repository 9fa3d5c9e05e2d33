//! Splits an interval around the region in which one register is free for it.
//!
//! For each promising register, every block that the interval enters is first taken to be entered in that
//! register, unless something else has it there. Blocks then drop out for as long as the reloads
//! on their edges cost more than they save. The register that saves most gets its region, and the
//! rest of the interval goes back to the queue. Stores are not counted, because one at the value's
//! birth serves every way out of the region.

use std::ops::Range;

use lanewright_mir::{BlockId, PhysReg, UnitSet};
use lanewright_support::IdVec;

use super::Point;
use super::assignment::{Assignment, IntervalId};
use super::flow::Flow;
use super::liveness::{Segment, Site};

const ABSENT: u32 = u32::MAX;
/// A reload on an edge that has to be split costs a jump as well.
const CRITICAL_EDGE_COST: f32 = 1.5;
/// The cells that may be weighed against a register: for each point, and for the function.
const CELLS_PER_POINT: usize = 32;
const FREE_CELLS: usize = 1 << 20;

/// How many registers get a region found for them in one split.
const MOST_TRIED: usize = 2;
/// What a register that is free after a block's last site counts for, beside one before the first.
const TAIL_SHARE: f32 = 0.5;

/// The part of an interval in one block.
struct Cell {
    block: BlockId,
    span: Range<Point>,
    sites: Range<usize>,
}

/// What one register offers a cell.
#[derive(Clone, Copy)]
struct Offer {
    is_clear: bool,
    /// How many sites come before the register is first taken, and after it last is.
    leading: usize,
    trailing: usize,
    /// Whether the block is entered with the value in the register.
    enters: bool,
    /// Whether a block that is entered so follows it.
    leaves: bool,
}

impl Offer {
    fn passes_through(&self) -> bool {
        self.is_clear && self.leading == 0
    }

    fn can_leave(&self) -> bool {
        if self.passes_through() { self.enters } else { self.trailing > 0 }
    }
}

/// The memory and the budget of all region splits in a function.
pub(super) struct Regions {
    cells: Vec<Cell>,
    /// The position of each block in `cells`.
    positions: IdVec<BlockId, u32>,
    offers: Vec<Offer>,
    taken: Vec<Range<Point>>,
    pending: Vec<usize>,
    budget: usize,
}

impl Regions {
    pub(super) fn new(flow: &Flow) -> Self {
        Self {
            cells: Vec::new(),
            positions: flow.blocks.ids().map(|_| ABSENT).collect(),
            offers: Vec::new(),
            taken: Vec::new(),
            pending: Vec::new(),
            budget: FREE_CELLS + CELLS_PER_POINT * flow.point_count() as usize,
        }
    }

    /// Says whether any register has a region that pays. One that is yet to be saved costs
    /// `save_cost`.
    pub(super) fn split(&mut self, state: &mut Assignment, id: IntervalId, save_cost: f32) -> bool {
        let (segments, sites) = (state.segments_of(id), state.sites_of(id));
        if self.budget == 0 || !self.find_cells(state.flow, segments, sites) {
            return false;
        }
        let fixed: Vec<(Point, UnitSet)> =
            segments.iter().flat_map(|s| state.fixed.each(s.start, s.end)).collect();
        let hints = state.hints(id);
        let (mut best, mut offers) = ((0.0, PhysReg::NONE), Vec::new());
        for (promise, register) in self.shortlist(state, id, &hints, save_cost) {
            if promise <= best.0 {
                break;
            }
            let units = state.classes.units(register);
            self.taken.clear();
            self.taken.extend(
                fixed.iter().filter(|each| each.1.meets(units)).map(|each| each.0..each.0 + 1),
            );
            for &Segment { start, end, .. } in segments {
                state.occupancy.all_holders(state.classes.unit_list(register), start..end, |it| {
                    self.taken.push(it.start.max(start)..it.end.min(end));
                    true
                });
            }
            self.taken.sort_unstable_by_key(|range| range.start);
            self.budget = self.budget.saturating_sub(self.cells.len() + self.taken.len());
            self.make_offers(state.flow, sites);
            self.settle(state.flow);
            let hint = hints.iter().find(|hint| hint.0 == register).map_or(0.0, |hint| hint.1);
            let price = if state.needs_saving(register) { save_cost } else { 0.0 };
            let gain = self.gain(state.flow, sites) - price;
            if gain > 0.0 && gain + hint / 4.0 > best.0 {
                best = (gain + hint / 4.0, register);
                offers.clone_from(&self.offers);
            }
        }
        if best.1 == PhysReg::NONE {
            return false;
        }
        let (inside, outside) = self.ranges(&offers, sites);
        let (stage, region) = (state.intervals[id].stage.after_split(), state.intervals.next_id());
        state.splits += 1;
        state.note(id, super::Decision::SplitAroundRegion);
        state.carve(id, &inside, stage);
        state.queue.pop();
        state.assign(region, best.1);
        state.carve(id, &outside, stage);
        true
    }

    /// The few registers that are worth weighing, each with a bound on what it could gain. Only
    /// the cells with sites are looked at, and those are mostly a small part.
    fn shortlist(
        &self,
        state: &Assignment,
        id: IntervalId,
        hints: &[(PhysReg, f32)],
        save_cost: f32,
    ) -> Vec<(f32, PhysReg)> {
        let sites = state.sites_of(id);
        let mut list: Vec<_> = state.open_registers(id).map(|register| (0.0, register)).collect();
        for Cell { block, span, sites: own } in self.cells.iter().filter(|it| !it.sites.is_empty())
        {
            let (info, own) = (&state.flow.blocks[*block], &sites[own.clone()]);
            let head = (span.start == info.start).then(|| (span.start..own[0].end, 1.0));
            let tail =
                (span.end == info.end).then(|| (own[own.len() - 1].start..span.end, TAIL_SHARE));
            for (range, share) in head.into_iter().chain(tail) {
                let fixed = state.fixed.between(range.start, range.end);
                for (promise, register) in &mut list {
                    if !state.classes.units(*register).meets(fixed)
                        && !state.is_held(*register, &range)
                    {
                        *promise += share * info.frequency;
                    }
                }
            }
        }
        for (promise, register) in &mut list {
            let hint = hints.iter().find(|hint| hint.0 == *register).map_or(0.0, |hint| hint.1);
            *promise += hint / 4.0 - if state.needs_saving(*register) { save_cost } else { 0.0 };
        }
        // Of equals, those that calls keep come last in a class and have the widest regions.
        list.reverse();
        list.sort_by(|a, b| b.0.total_cmp(&a.0));
        list.truncate(MOST_TRIED);
        list
    }

    /// Says whether there is more than one.
    fn find_cells(&mut self, flow: &Flow, segments: &[Segment], sites: &[Site]) -> bool {
        self.cells.drain(..).for_each(|cell| self.positions[cell.block] = ABSENT);
        for segment in segments {
            let mut start = segment.start;
            while start < segment.end {
                let block = flow.owner_of(start);
                let end = segment.end.min(flow.blocks[block].end);
                match self.cells.last_mut().filter(|last| last.block == block) {
                    Some(last) => last.span.end = end,
                    None => {
                        self.positions[block] = self.cells.len() as u32;
                        self.cells.push(Cell { block, span: start..end, sites: 0..0 });
                    }
                }
                start = end;
            }
        }
        let mut next = 0;
        for cell in &mut self.cells {
            let own = sites[next..].iter().take_while(|site| site.start < cell.span.end);
            cell.sites = next..next + own.count();
            next = cell.sites.end;
        }
        self.cells.len() > 1
    }

    fn make_offers(&mut self, flow: &Flow, sites: &[Site]) {
        self.offers.clear();
        let (mut taken, mut until) = (self.taken.iter().peekable(), 0);
        for Cell { block, span, sites: own } in &self.cells {
            let mut first = if until > span.start { span.start } else { Point::MAX };
            while let Some(range) = taken.next_if(|range| range.start < span.end) {
                (first, until) = (first.min(range.start), until.max(range.end));
            }
            let (info, own, is_clear) =
                (&flow.blocks[*block], &sites[own.clone()], first == Point::MAX);
            let leading = own.iter().take_while(|site| site.end <= first).count();
            let trailing = own.iter().rev().take_while(|site| site.start >= until).count();
            let reaches_end = span.end == info.end;
            self.offers.push(Offer {
                is_clear,
                leading,
                trailing: if reaches_end { trailing } else { 0 },
                enters: span.start == info.start && (leading > 0 || (is_clear && reaches_end)),
                leaves: false,
            });
        }
    }

    fn position(&self, block: BlockId) -> Option<usize> {
        Some(self.positions[block]).filter(|&at| at != ABSENT).map(|at| at as usize)
    }

    /// The cells that follow that at `at` and that are entered in the register.
    fn followers(&self, flow: &Flow, at: usize) -> impl Iterator<Item = usize> {
        let successors = flow.successors(self.cells[at].block).iter();
        successors.filter_map(|&to| self.position(to)).filter(|&next| self.offers[next].enters)
    }

    /// What it costs to enter the cell at `at` in the register.
    fn reloads(&self, flow: &Flow, at: usize) -> f32 {
        let to = self.cells[at].block;
        let lacks =
            |from: &&BlockId| self.position(**from).is_none_or(|at| !self.offers[at].can_leave());
        let cost = |&from: &BlockId| {
            let is_critical = flow.successors(from).len() > 1 && flow.predecessors(to).len() > 1;
            flow.edge_frequency(from, to) * if is_critical { CRITICAL_EDGE_COST } else { 1.0 }
        };
        flow.predecessors(to).iter().filter(lacks).map(cost).sum()
    }

    /// Drops the entries that do not pay, and then those that lead to no site.
    fn settle(&mut self, flow: &Flow) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(0..self.cells.len());
        while let Some(at) = pending.pop() {
            let (block, offer) = (self.cells[at].block, self.offers[at]);
            if !offer.enters {
                continue;
            }
            let (reloads, edges) = (self.reloads(flow, at), flow.predecessors(block).len());
            self.budget = self.budget.saturating_sub(edges + flow.successors(block).len());
            let saved = match offer.passes_through() {
                true => {
                    let followers = self.followers(flow, at).map(|next| self.cells[next].block);
                    followers.map(|to| flow.edge_frequency(block, to)).sum()
                }
                false => flow.blocks[block].frequency,
            };
            if saved <= reloads || self.budget == 0 {
                self.offers[at].enters = false;
                if offer.passes_through() {
                    let around = flow.predecessors(block).iter().chain(flow.successors(block));
                    pending.extend(around.filter_map(|&other| self.position(other)));
                }
            }
        }
        let is_user = |offer: &Offer| offer.enters && !offer.passes_through();
        pending.extend((0..self.cells.len()).filter(|&at| is_user(&self.offers[at])));
        while let Some(at) = pending.pop() {
            for &from in flow.predecessors(self.cells[at].block) {
                let Some(before) = self.position(from) else { continue };
                let offer = &mut self.offers[before];
                if offer.can_leave()
                    && !std::mem::replace(&mut offer.leaves, true)
                    && offer.passes_through()
                {
                    pending.push(before);
                }
            }
        }
        for offer in self.offers.iter_mut().filter(|offer| offer.passes_through()) {
            offer.enters = offer.leaves;
        }
        self.pending = pending;
    }

    /// The reloads that the region spares the blocks that it enters, less those on its edges.
    fn gain(&self, flow: &Flow, sites: &[Site]) -> f32 {
        let entered = self.offers.iter().enumerate().filter(|(_, offer)| offer.enters);
        let gains = entered.map(|(at, offer)| {
            let first = sites[self.cells[at].sites.clone()].first().filter(|_| offer.leading > 0);
            first.map_or(0.0, |site| site.frequency) - self.reloads(flow, at)
        });
        gains.sum()
    }

    /// The points of the region, and those that are left.
    fn ranges(&self, offers: &[Offer], sites: &[Site]) -> (Vec<Range<Point>>, Vec<Range<Point>>) {
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (Cell { span, sites: own, .. }, offer) in self.cells.iter().zip(offers) {
            let own = &sites[own.clone()];
            let end_of = |sites: &[Site]| sites.iter().map(|site| site.end).max().unwrap_or(0);
            if offer.is_clear && (offer.enters || offer.leaves) {
                let start = if offer.enters { span.start } else { own[0].start };
                extend(&mut inside, start..if offer.leaves { span.end } else { end_of(own) });
                continue;
            }
            let (head, rest) = own.split_at(if offer.enters { offer.leading } else { 0 });
            let (middle, tail) =
                rest.split_at(rest.len() - if offer.leaves { offer.trailing } else { 0 });
            let (after_head, before_tail) =
                (end_of(head), tail.first().map_or(span.end, |site| site.start));
            extend(&mut inside, span.start..after_head);
            extend(&mut inside, before_tail..span.end);
            let first = middle.iter().map(|site| site.start).find(|&start| start >= after_head);
            let start = if offer.enters { first.unwrap_or(span.end) } else { span.start };
            extend(
                &mut outside,
                start..if offer.leaves { end_of(middle).min(before_tail) } else { span.end },
            );
        }
        (inside, outside)
    }
}

fn extend(ranges: &mut Vec<Range<Point>>, new: Range<Point>) {
    match ranges.last_mut() {
        _ if new.is_empty() => {}
        Some(last) if last.end == new.start => last.end = new.end,
        _ => ranges.push(new),
    }
}
