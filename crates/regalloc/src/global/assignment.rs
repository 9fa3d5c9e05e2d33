//! Live intervals, their weights, and which of them holds each register unit at each point.
//!
//! An interval may evict only strictly lighter ones, and splitting only goes forward through
//! [`Stage`], so every strategy that keeps to these two moves ends.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use lanewright_mir::{PhysReg, RegClass, UnitSet, VirtReg};
use lanewright_support::{IdVec, define_id};
use smallvec::SmallVec;

use super::flow::Flow;
use super::liveness::{Liveness, Need, Segment, Site, Target};
use super::webs::Webs;
use super::{Point, STEP};
use crate::Environment;
use crate::classes::Classes;

define_id! {
    pub struct IntervalId;
}

/// Added to the size of an interval, so that accidents of length do not decide among short ones.
const SIZE_BIAS: f32 = (25 * STEP) as f32;
/// Above the weight of anything that can be spilled.
const UNSPILLABLE: f32 = 1e36;
/// The most intervals that one that could be spilled instead evicts at once.
const MOST_VICTIMS: usize = 12;

/// How an interval came to be, which says how it may be split further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A whole web, or its part in one loop at this depth.
    Loop(u32),
    /// A part that spans blocks and is left of this many splits.
    Region(u8),
    /// A run of sites in one block.
    Local,
    /// One site, which must get a register.
    Minimal,
}

impl Stage {
    /// That of the parts of an interval that is split across blocks.
    pub(super) fn after_split(self) -> Self {
        Self::Region(if let Self::Region(splits) = self { splits + 1 } else { 1 })
    }
}

pub(super) struct Interval {
    pub(super) web: VirtReg,
    pub(super) class: RegClass,
    /// Both ascending.
    pub(super) segments: SmallVec<[Segment; 1]>,
    pub(super) sites: SmallVec<[Site; 2]>,
    pub(super) stage: Stage,
    pub(super) size: Point,
    /// The instructions that spilling it would execute, and that for each point.
    pub(super) cost: f32,
    pub(super) weight: f32,
    /// The units that are reserved or fixed somewhere in it.
    pub(super) closed: UnitSet,
    pub(super) register: PhysReg,
}

pub(super) type Victims = SmallVec<[IntervalId; 4]>;

pub(super) struct Assignment<'a> {
    pub(super) classes: &'a Classes,
    pub(super) flow: &'a Flow,
    pub(super) live: &'a Liveness,
    pub(super) webs: &'a Webs,
    pub(super) intervals: IdVec<IntervalId, Interval>,
    /// The intervals that are new or were evicted, for the strategy to take.
    pub(super) queue: Vec<IntervalId>,
    /// The callee-saved units that nothing has paid for yet.
    pub(super) unsaved: UnitSet,
    pub(super) reserved: UnitSet,
    withheld: UnitSet,
    pub(super) splits: usize,
    pub(super) evictions: usize,
    /// For each unit, the end and the holder of the segment that starts at a point.
    holders: Vec<BTreeMap<Point, (Point, IntervalId)>>,
    /// A segment tree whose leaves are the fixed units of `fixed_points`.
    fixed: Vec<UnitSet>,
    fixed_points: Vec<Point>,
    /// For each web, the register that a part of it got last.
    latest: IdVec<VirtReg, PhysReg>,
}

impl<'a> Assignment<'a> {
    pub(super) fn new(
        environment: &Environment,
        classes: &'a Classes,
        flow: &'a Flow,
        live: &'a Liveness,
        webs: &'a Webs,
    ) -> Self {
        let mut leaves = live.fixed.clone();
        leaves.sort_by_key(|leaf| leaf.0);
        let mut fixed = vec![UnitSet::EMPTY; leaves.len()];
        fixed.extend(leaves.iter().map(|leaf| leaf.1));
        for node in (1..leaves.len()).rev() {
            fixed[node] = fixed[2 * node] | fixed[2 * node + 1];
        }
        let mut this = Self {
            classes,
            flow,
            live,
            webs,
            intervals: IdVec::default(),
            queue: Vec::new(),
            unsaved: environment.callee_saved & !live.written,
            reserved: classes.file.reserved | environment.reserved,
            withheld: environment.withheld,
            splits: 0,
            evictions: 0,
            holders: vec![BTreeMap::new(); UnitSet::CAPACITY],
            fixed,
            fixed_points: leaves.iter().map(|leaf| leaf.0).collect(),
            latest: live.values.ids().map(|_| PhysReg::NONE).collect(),
        };
        let mut values: Vec<_> =
            live.values.ids().filter(|&value| !live.values[value].segments.is_empty()).collect();
        // Nothing may depend on how virtual registers are numbered, which text does not keep.
        values.sort_by_key(|&value| (webs.leaders[value], live.values[value].birth));
        let mut groups: Vec<_> =
            values.chunk_by(|&a, &b| webs.leaders[a] == webs.leaders[b]).collect();
        groups.sort_by_key(|group| live.values[group[0]].rank);
        for group in groups {
            let members = group.iter().map(|&value| &live.values[value]);
            let mut segments: SmallVec<[Segment; 1]> =
                members.clone().flat_map(|value| value.segments.iter().copied()).collect();
            let mut sites: SmallVec<[Site; 2]> =
                members.flat_map(|value| value.sites.iter().copied()).collect();
            segments.sort_unstable_by_key(|segment| segment.start);
            sites.sort_by_key(|site| (site.start, site.end));
            this.add(webs.leaders[group[0]], segments, sites, Stage::Loop(0));
        }
        this
    }

    /// Queues a new interval.
    pub(super) fn add(
        &mut self,
        web: VirtReg,
        segments: SmallVec<[Segment; 1]>,
        sites: SmallVec<[Site; 2]>,
        stage: Stage,
    ) {
        let class = self.webs.class_of(web);
        let size = segments.iter().map(|segment| segment.end - segment.start).sum();
        let discount = if self.live.values[web].home.is_memory() { 1.0 } else { 0.5 };
        let cost = discount * sites.iter().map(|site| site.frequency).sum::<f32>();
        let weight = match stage {
            // That with the least choice goes first.
            Stage::Minimal => UNSPILLABLE / self.classes.file.registers_of(class).len() as f32,
            _ => cost / (size as f32 + SIZE_BIAS),
        };
        let withheld = if stage == Stage::Minimal { UnitSet::EMPTY } else { self.withheld };
        let closed = self.reserved | withheld | self.fixed_against(class, &segments, &sites);
        let register = PhysReg::NONE;
        let new =
            Interval { web, class, segments, sites, stage, size, cost, weight, closed, register };
        self.queue.push(self.intervals.push(new));
    }

    /// The units that are fixed in `segments`, except those that are fixed for a loan of the value.
    fn fixed_against(&self, class: RegClass, segments: &[Segment], sites: &[Site]) -> UnitSet {
        let may_stay = self.classes.is_disjoint(class);
        let mut loans = sites.iter().filter(|site| site.need == Need::Loan && may_stay).peekable();
        let mut units = UnitSet::EMPTY;
        for &Segment { mut start, end, .. } in segments {
            while let Some(loan) = loans.next_if(|loan| loan.end < end) {
                if let (Target::Register(pin), true) = (loan.hint, loan.end > start) {
                    let own = self.classes.units(self.classes.view(class, pin));
                    units |= self.fixed_in(start, loan.end)
                        | self.fixed_in(loan.end, loan.end + 1) & !own;
                    start = loan.end + 1;
                }
            }
            units |= self.fixed_in(start, end);
        }
        units
    }

    /// The points in `segment` at which units are fixed, with those units.
    pub(super) fn fixed_at(&self, segment: Segment) -> impl Iterator<Item = (Point, UnitSet)> {
        let first = self.fixed_points.partition_point(|&point| point < segment.start);
        let leaves = self.fixed[self.fixed_points.len() + first..].iter().copied();
        let all = self.fixed_points[first..].iter().copied().zip(leaves);
        all.take_while(move |&(point, _)| point < segment.end)
    }

    /// The parts of `segment` in which other intervals hold units of `register`, in no order.
    pub(super) fn held_in(
        &self,
        segment: Segment,
        register: PhysReg,
    ) -> impl Iterator<Item = Range<Point>> {
        self.classes.units(register).iter().flat_map(move |unit| {
            let before = self.holders[usize::from(unit.0)].range(..segment.end).rev();
            let ranges = before
                .map(move |(&start, &(end, _))| start.max(segment.start)..end.min(segment.end));
            ranges.take_while(|range| !range.is_empty())
        })
    }

    /// The registers of the interval's class that it could have in some part of it.
    pub(super) fn open_registers(&self, id: IntervalId) -> impl Iterator<Item = PhysReg> + use<'a> {
        let (classes, closed) = (self.classes, self.reserved | self.withheld);
        let registers = classes.file.registers_of(self.intervals[id].class).iter().copied();
        registers.filter(move |&register| !classes.units(register).meets(closed))
    }

    pub(super) fn fixed_in(&self, start: Point, end: Point) -> UnitSet {
        let points = &self.fixed_points;
        let [mut low, mut high] =
            [start, end].map(|bound| points.len() + points.partition_point(|&p| p < bound));
        let mut units = UnitSet::EMPTY;
        while low < high {
            if low % 2 == 1 {
                units |= self.fixed[low];
            }
            if high % 2 == 1 {
                units |= self.fixed[high - 1];
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
        units
    }

    /// Whether nothing is in `register` at `point`.
    pub(super) fn is_vacant(&self, register: PhysReg, point: Point) -> bool {
        !self.classes.units(register).meets(self.reserved | self.fixed_in(point, point + 1))
            && !self.is_held(register, &(point..point + 1))
    }

    /// Whether an interval has a unit of `register` anywhere in `range`.
    pub(super) fn is_held(&self, register: PhysReg, range: &Range<Point>) -> bool {
        self.classes.units(register).iter().any(|unit| {
            let last = self.holders[usize::from(unit.0)].range(..range.end).next_back();
            last.is_some_and(|(_, &(end, _))| end > range.start)
        })
    }

    /// The registers that the interval could have if it were alone, in the order of preference.
    pub(super) fn candidates(&self, id: IntervalId) -> impl Iterator<Item = PhysReg> + use<'a> {
        let (classes, Interval { class, closed, .. }) = (self.classes, &self.intervals[id]);
        let (registers, closed) = (classes.file.registers_of(*class).iter().copied(), *closed);
        registers.filter(move |&register| !classes.units(register).meets(closed))
    }

    /// The holders of `register` that overlap the interval, with repetitions.
    fn rivals(&self, id: IntervalId, register: PhysReg) -> impl Iterator<Item = IntervalId> {
        self.classes.units(register).iter().flat_map(move |unit| {
            let holders = &self.holders[usize::from(unit.0)];
            self.intervals[id].segments.iter().flat_map(|segment| {
                let before = holders.range(..segment.end).rev().map(|(_, &holder)| holder);
                before.take_while(|&(end, _)| end > segment.start).map(|(_, holder)| holder)
            })
        })
    }

    pub(super) fn is_free(&self, id: IntervalId, register: PhysReg) -> bool {
        self.rivals(id, register).next().is_none()
    }

    /// The candidates that would spare moves, each with their frequency, the best first.
    pub(super) fn hints(&self, id: IntervalId) -> SmallVec<[(PhysReg, f32); 4]> {
        let interval = &self.intervals[id];
        let wishes = interval.sites.iter().filter_map(|site| match site.hint {
            Target::Register(register) => Some((register, site.frequency)),
            Target::Value(other) if self.webs.leaders[other] != interval.web => {
                Some((self.latest[self.webs.leaders[other]], site.frequency))
            }
            _ => None,
        });
        let mut hints: SmallVec<[(PhysReg, f32); 4]> = SmallVec::new();
        for (register, frequency) in wishes.chain([(self.latest[interval.web], 0.0)]) {
            let register = self.classes.view(interval.class, register);
            if let Some(known) = hints.iter_mut().find(|hint| hint.0 == register) {
                known.1 += frequency;
            } else if register != PhysReg::NONE
                && !self.classes.units(register).meets(interval.closed)
            {
                hints.push((register, frequency));
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints
    }

    /// A free register: a hinted one, or else one that needs no saving, or else any.
    pub(super) fn free_register(&self, id: IntervalId) -> Option<PhysReg> {
        let hints = self.hints(id).into_iter().map(|hint| hint.0);
        let paid = self.candidates(id).filter(|&register| !self.needs_saving(register));
        let unpaid = self.candidates(id).filter(|&register| self.needs_saving(register));
        hints.chain(paid).chain(unpaid).find(|&register| self.is_free(id, register))
    }

    pub(super) fn needs_saving(&self, register: PhysReg) -> bool {
        self.classes.units(register).meets(self.unsaved)
    }

    /// The register whose heaviest holder is lightest, if that is lighter than the interval.
    pub(super) fn cheapest_eviction(&self, id: IntervalId) -> Option<(PhysReg, Victims)> {
        let (mut best, mut limit) = (None, self.intervals[id].weight);
        let is_optional = self.intervals[id].stage != Stage::Minimal;
        'registers: for register in self.candidates(id) {
            let (mut victims, mut heaviest) = (Victims::new(), 0.0f32);
            for rival in self.rivals(id, register) {
                heaviest = heaviest.max(self.intervals[rival].weight);
                if !victims.contains(&rival) {
                    victims.push(rival);
                }
                if heaviest >= limit || (is_optional && victims.len() > MOST_VICTIMS) {
                    continue 'registers;
                }
            }
            (best, limit) = (Some((register, victims)), heaviest);
        }
        best
    }

    pub(super) fn assign(&mut self, id: IntervalId, register: PhysReg) {
        let (interval, units) = (&mut self.intervals[id], self.classes.units(register));
        (interval.register, self.latest[interval.web]) = (register, register);
        self.unsaved &= !units;
        for unit in units.iter() {
            let segments = interval.segments.iter().map(|each| (each.start, (each.end, id)));
            self.holders[usize::from(unit.0)].extend(segments);
        }
    }

    /// Gives `register` to the interval, and queues the `victims` that held it.
    pub(super) fn evict(&mut self, id: IntervalId, register: PhysReg, victims: Victims) {
        self.evictions += victims.len();
        for victim in victims {
            self.unassign(victim);
            self.queue.push(victim);
        }
        self.assign(id, register);
    }

    /// Gives the members of sequences their places, before other intervals can take them.
    pub(super) fn place_members(&mut self) {
        let members = self.live.runs.iter().flat_map(|run| &run.members);
        let webs: HashSet<VirtReg> = members.map(|&(_, value)| self.webs.leaders[value]).collect();
        for id in std::mem::take(&mut self.queue) {
            let hint =
                webs.contains(&self.intervals[id].web).then(|| self.hints(id).first().copied());
            match hint.flatten().filter(|&(register, _)| self.is_free(id, register)) {
                Some((register, _)) => self.assign(id, register),
                None => self.queue.push(id),
            }
        }
    }

    /// Takes the interval's register away. It is then in no queue.
    pub(super) fn unassign(&mut self, id: IntervalId) {
        let interval = &mut self.intervals[id];
        let register = std::mem::replace(&mut interval.register, PhysReg::NONE);
        for unit in self.classes.units(register).iter() {
            for segment in &interval.segments {
                self.holders[usize::from(unit.0)].remove(&segment.start);
            }
        }
    }
}
