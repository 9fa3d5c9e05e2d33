//! Which interval holds each register unit at each point, and which units are fixed there.
//!
//! Points come in *stretches* of 64. Whether a unit is free in a stretch is one test of a word;
//! who holds it is a short list, which only eviction and splitting read.

use std::ops::Range;

use lanewright_mir::UnitSet;

use super::Point;
use super::assignment::IntervalId;

const STRETCH: Point = u64::BITS;
/// A search passes over this many stretches at once if a unit has no holder in any.
const SECTION: usize = 64;
/// Ends a list. It is zero, so that fresh pages hold empty lists.
const END: u32 = 0;

/// A segment in the list of one stretch and one unit.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub(super) start: Point,
    pub(super) end: Point,
    pub(super) interval: IntervalId,
    next: u32,
}

pub(super) struct Occupancy {
    unit_count: usize,
    stretch_count: usize,
    /// For each unit and then each stretch: a bit for each point that is held, and its holders.
    /// In that order, a long function never touches the pages of units that it leaves alone.
    held: Vec<u64>,
    first: Vec<u32>,
    /// The one at [`END`] is in no list.
    holders: Vec<Holder>,
    /// For each section and then each unit, the length of its lists.
    counts: Vec<u32>,
}

/// Each stretch that the points from `start` to `end` reach into, with their bits there.
#[inline]
fn stretches(start: Point, end: Point) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (start / STRETCH, (end - 1) / STRETCH);
    let (head, tail) = (u64::MAX << (start % STRETCH), u64::MAX >> (end.wrapping_neg() % STRETCH));
    (first..last + 1).map(move |at| {
        let bits = if at == first { head } else { u64::MAX };
        (at as usize, if at == last { bits & tail } else { bits })
    })
}

impl Occupancy {
    /// With room for `segments`, and for the units up to the last of `units`.
    pub(super) fn new(points: Point, units: UnitSet, segments: usize) -> Self {
        let unit_count = UnitSet::CAPACITY - units.0.leading_zeros() as usize;
        let stretch_count = (points / STRETCH + 1) as usize;
        let cells = unit_count * stretch_count;
        let mut holders = Vec::with_capacity(1 + 3 * segments);
        holders.push(Holder { start: 0, end: 0, interval: IntervalId::NONE, next: END });
        let counts = vec![0; cells / SECTION + unit_count];
        let (held, first) = (vec![0; cells], vec![END; cells]);
        Self { unit_count, stretch_count, held, first, holders, counts }
    }

    #[inline]
    fn cell(&self, unit: u8, stretch: usize) -> usize {
        usize::from(unit) * self.stretch_count + stretch
    }

    /// Whether `test` holds of any stretch between `start` and `end`. It need not be asked about
    /// those in which `units` have no holder.
    #[inline(always)]
    fn any_stretch(
        &self,
        units: &[u8],
        Range { mut start, end }: Range<Point>,
        mut test: impl FnMut(usize, u64) -> bool,
    ) -> bool {
        const POINTS: Point = SECTION as Point * STRETCH;
        loop {
            let stop = if end - start > POINTS { (start / POINTS + 1) * POINTS } else { end };
            let row = (start / POINTS) as usize * self.unit_count;
            let is_used = |&unit: &u8| self.counts[row + usize::from(unit)] != 0;
            if (stop == end || units.iter().any(is_used))
                && stretches(start, stop).any(|(at, bits)| test(at, bits))
            {
                return true;
            } else if stop == end {
                return false;
            }
            start = stop;
        }
    }

    #[inline]
    pub(super) fn is_held(&self, units: &[u8], start: Point, end: Point) -> bool {
        self.any_stretch(units, start..end, |at, bits| {
            units.iter().any(|&unit| self.held[self.cell(unit, at)] & bits != 0)
        })
    }

    /// Shows `visit` the holders of `units` between `start` and `end`, each once for each unit,
    /// for as long as it says yes. Says whether it always did.
    #[inline]
    pub(super) fn all_holders(
        &self,
        units: &[u8],
        Range { start, end }: Range<Point>,
        mut visit: impl FnMut(Holder) -> bool,
    ) -> bool {
        !self.any_stretch(units, start..end, |at, bits| {
            for cell in units.iter().map(|&unit| self.cell(unit, at)) {
                let mut next = if self.held[cell] & bits == 0 { END } else { self.first[cell] };
                while next != END {
                    let holder = self.holders[next as usize];
                    let from = holder.start.max(start);
                    if (from / STRETCH) as usize == at
                        && from < holder.end.min(end)
                        && !visit(holder)
                    {
                        return true;
                    }
                    next = holder.next;
                }
            }
            false
        })
    }

    #[inline]
    pub(super) fn take(&mut self, units: &[u8], start: Point, end: Point, interval: IntervalId) {
        for (at, bits) in stretches(start, end) {
            for &unit in units {
                let cell = self.cell(unit, at);
                self.counts[at / SECTION * self.unit_count + usize::from(unit)] += 1;
                self.held[cell] |= bits;
                let next = std::mem::replace(&mut self.first[cell], self.holders.len() as u32);
                self.holders.push(Holder { start, end, interval, next });
            }
        }
    }

    /// Undoes a [`take`](Self::take).
    pub(super) fn release(&mut self, units: &[u8], start: Point, end: Point) {
        for (at, bits) in stretches(start, end) {
            for &unit in units {
                let cell = self.cell(unit, at);
                self.counts[at / SECTION * self.unit_count + usize::from(unit)] -= 1;
                self.held[cell] &= !bits;
                let (mut before, mut own) = (END, self.first[cell]);
                while self.holders[own as usize].start != start {
                    (before, own) = (own, self.holders[own as usize].next);
                    assert_ne!(own, END, "only what was taken is released");
                }
                let next = self.holders[own as usize].next;
                match before {
                    END => self.first[cell] = next,
                    _ => self.holders[before as usize].next = next,
                }
            }
        }
    }
}

/// The units that no interval may have, at the few points where there are any.
pub(super) struct FixedUnits {
    /// Ascending.
    points: Vec<Point>,
    /// A segment tree whose leaves are the units of `points`.
    tree: Vec<UnitSet>,
    /// For every point, how many of `points` are before it.
    ranks: Vec<u32>,
}

impl FixedUnits {
    /// The `leaves` ascend.
    pub(super) fn new(leaves: &[(Point, UnitSet)], point_count: Point) -> Self {
        let mut tree = Vec::with_capacity(2 * leaves.len());
        tree.resize(leaves.len(), UnitSet::EMPTY);
        tree.extend(leaves.iter().map(|leaf| leaf.1));
        for node in (1..leaves.len()).rev() {
            tree[node] = tree[2 * node] | tree[2 * node + 1];
        }
        let mut ranks = Vec::with_capacity(point_count as usize + 2);
        for (rank, leaf) in (0..).zip(leaves) {
            ranks.resize(leaf.0 as usize + 1, rank);
        }
        ranks.resize(point_count as usize + 2, leaves.len() as u32);
        Self { points: leaves.iter().map(|leaf| leaf.0).collect(), tree, ranks }
    }

    /// The points between `start` and `end` at which units are fixed, with those units.
    pub(super) fn each(&self, start: Point, end: Point) -> impl Iterator<Item = (Point, UnitSet)> {
        let leaves = self.ranks[start as usize] as usize..self.ranks[end as usize] as usize;
        leaves.map(|leaf| (self.points[leaf], self.tree[self.points.len() + leaf]))
    }

    #[inline]
    pub(super) fn is_clear(&self, start: Point, end: Point) -> bool {
        self.ranks[start as usize] == self.ranks[end as usize]
    }

    #[inline]
    pub(super) fn between(&self, start: Point, end: Point) -> UnitSet {
        let node = |bound: Point| self.points.len() + self.ranks[bound as usize] as usize;
        let (mut low, mut high, mut units) = (node(start), node(end), UnitSet::EMPTY);
        while low < high {
            if low % 2 == 1 {
                units |= self.tree[low];
            }
            if high % 2 == 1 {
                units |= self.tree[high - 1];
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
        units
    }
}
