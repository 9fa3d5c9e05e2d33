//! The ways to replace an interval that has no register by smaller ones.
//!
//! Whatever the pieces leave out is in the slot. Every required site stays inside a piece. A piece
//! starts only where a move can arrive or a value is born, and ends only there or after a use.

use std::ops::Range;

use lanewright_support::Span;
use smallvec::SmallVec;

use super::assignment::{Assignment, IntervalId, Stage};
use super::liveness::{Need, Segment, Site};
use super::{BULK, Decision, Point, STEP};

/// The instructions for leaving a register at a call: a reload, and at times a store.
const CALL_COST: f32 = 1.5;

impl Assignment<'_> {
    /// Queues the part of an interval in `ranges`, which ascend, unless it has no site.
    pub(super) fn carve(&mut self, id: IntervalId, ranges: &[Range<Point>], stage: Stage) {
        let whole = (self.segments_of(id), self.sites_of(id));
        let mut segments = SmallVec::<[Segment; 16]>::new();
        let mut sites = SmallVec::<[Site; 16]>::new();
        for &Range { start, end } in ranges.iter().filter(|range| !range.is_empty()) {
            let rest = &whole.0[whole.0.partition_point(|each| each.end <= start)..];
            let parts = &rest[..rest.partition_point(|each| each.start < end)];
            let Some((first, last)) = parts.first().zip(parts.last()) else { continue };
            let (start, end) = (first.start.max(start), last.end.min(end));
            let rest = &whole.1[whole.1.partition_point(|each| each.start < start)..];
            let inside = rest.iter().take_while(|each| each.start < end);
            let known = sites.len();
            sites.extend(inside.filter(|each| each.end <= end).copied());
            if self.is_wasted(start..end, &sites[known..]) {
                sites.truncate(known);
                continue;
            }
            let clipped = |each: &Segment| Segment {
                start: each.start.max(start),
                end: each.end.min(end),
                ..*each
            };
            segments.extend(parts.iter().map(clipped));
        }
        if !sites.is_empty() {
            let segments = Span::push(&mut self.segments, segments.iter().copied());
            let sites = Span::push(&mut self.sites, sites.iter().copied());
            self.add(self.intervals[id].web, segments, sites, stage);
        }
    }

    /// Whether a register in `range` would serve only one instruction that can do without it.
    fn is_wasted(&self, range: Range<Point>, sites: &[Site]) -> bool {
        let block = self.flow.block_at(range.start);
        let is_spared =
            |site: &Site| site.need != Need::Register && site.start / STEP == sites[0].start / STEP;
        block.start < range.start && range.end < block.end && sites.iter().all(is_spared)
    }

    /// Leaves only the sites that must have a register.
    pub(super) fn spill(&mut self, id: IntervalId) {
        self.note(id, Decision::Spilled);
        let mut ranges: Vec<Range<Point>> = Vec::new();
        for site in self.sites_of(id).iter().filter(|site| site.need == Need::Register) {
            match ranges.last_mut() {
                Some(last) if site.start < last.end => last.end = last.end.max(site.end),
                _ => ranges.push(site.start..site.end),
            }
        }
        ranges.into_iter().for_each(|range| self.carve(id, &[range], Stage::Minimal));
    }

    /// Makes a piece for each outermost loop deeper than `depth` that has a site and does not
    /// hold the whole interval, and one for the rest. Says whether there was such a loop.
    pub(super) fn split_around_loops(&mut self, id: IntervalId, depth: u32) -> bool {
        let (segments, blocks) = (self.segments_of(id), &self.flow.blocks);
        let (first, last) = (segments[0].start, segments[segments.len() - 1].end);
        let mut loops: Vec<(Range<Point>, u32)> = Vec::new();
        for site in self.sites_of(id) {
            if loops.last().is_some_and(|(range, _)| range.contains(&site.start)) {
                continue;
            }
            let innermost = blocks.get(self.flow.block_at(site.start).head);
            let heads = std::iter::successors(innermost, |head| blocks.get(head.parent));
            let partial = heads.take_while(|head| {
                head.depth > depth && (first < head.start || head.loop_end < last)
            });
            loops.extend(partial.last().map(|head| (head.start..head.loop_end, head.depth)));
        }
        if loops.is_empty() {
            return false;
        }
        self.splits += 1;
        self.note(id, Decision::SplitAroundLoops);
        self.carve(id, &outside(loops.iter().map(|each| each.0.clone())), Stage::Region(0));
        loops.into_iter().for_each(|(range, depth)| self.carve(id, &[range], Stage::Loop(depth)));
        true
    }

    /// Leaves out the stretch from each call to the next site in its block, if that is cheaper
    /// than both spilling and `limit`. Says whether it was.
    pub(super) fn split_around_calls(&mut self, id: IntervalId, limit: f32) -> bool {
        let (sites, calls) = (self.sites_of(id), &self.live.calls);
        let mut budget = (self.intervals[id].cost + BULK * sites.len() as f32).min(limit);
        let mut holes: Vec<Range<Point>> = Vec::new();
        for segment in self.segments_of(id) {
            let mut from = segment.start.max(holes.last().map_or(0, |hole| hole.end));
            while let Some(&call) = calls.get(calls.partition_point(|&call| call < from))
                && call < segment.end
            {
                let block = self.flow.block_at(call);
                let (before, after) = sites.split_at(sites.partition_point(|s| s.start <= call));
                let mut at_call = before.iter().rev().take_while(|site| site.start + 1 >= call);
                budget -= CALL_COST * (block.frequency + BULK);
                if budget <= 0.0 || at_call.any(|site| site.end > call) {
                    return false;
                }
                from = after.first().map_or(block.end, |site| site.start.min(block.end));
                holes.push(call..from);
            }
        }
        if holes.is_empty() {
            return false;
        }
        self.splits += 1;
        self.note(id, Decision::SplitAroundCalls);
        self.carve(id, &outside(holes.into_iter()), self.intervals[id].stage.after_split());
        true
    }

    /// Makes a piece for each run of sites with no call and no edge among them.
    pub(super) fn split_into_runs(&mut self, id: IntervalId) {
        let calls = &self.live.calls;
        let mut runs: Vec<(Range<Point>, u32, bool)> = Vec::new();
        for site in self.sites_of(id) {
            let continues = |run: &Range<Point>| {
                let call = calls.get(calls.partition_point(|&call| call < run.end));
                site.start < self.flow.block_at(run.start).end
                    && call.is_none_or(|&call| call >= site.start)
            };
            match runs.last_mut() {
                Some((run, count, _)) if continues(run) => {
                    (run.end, *count) = (run.end.max(site.end), *count + 1);
                }
                _ => runs.push((site.start..site.end, 1, site.need == Need::Register)),
            }
        }
        self.splits += 1;
        self.note(id, Decision::SplitIntoRuns);
        for (run, count, required) in runs {
            if count > 1 || required {
                self.carve(id, &[run], if count > 1 { Stage::Local } else { Stage::Minimal });
            }
        }
    }
}

/// All points that are in none of the ascending `ranges`.
fn outside(ranges: impl Iterator<Item = Range<Point>>) -> Vec<Range<Point>> {
    let mut from = 0;
    let ranges = ranges.chain(std::iter::once(Point::MAX..Point::MAX));
    ranges.map(|range| std::mem::replace(&mut from, range.end)..range.start).collect()
}
