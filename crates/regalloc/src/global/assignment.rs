//! Live intervals, their weights, and the registers that they have or could get.
//!
//! An interval may evict only strictly lighter ones, and splitting only goes forward through
//! [`Stage`], so every strategy that keeps to these two moves ends.

use std::collections::HashSet;
use std::ops::Range;

use lanewright_mir::{PhysReg, RegClass, UnitSet};
use lanewright_support::{IdVec, Lists, Span, define_id};
use smallvec::SmallVec;

use super::flow::Flow;
use super::liveness::{Liveness, Need, Segment, Site, Target};
use super::occupancy::{FixedUnits, Occupancy};
use super::trace::{Decision, Event};
use super::values::ValueId;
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
/// A longer interval evicts only what has half its weight. Otherwise each of many alike could
/// evict the one before, at a cost in proportion to their length.
const LONG: Point = 4096 * STEP;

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
    pub(super) web: ValueId,
    pub(super) class: RegClass,
    segments: Span,
    sites: Span,
    pub(super) stage: Stage,
    pub(super) size: Point,
    /// The instructions that spilling it would execute, and that for each point.
    pub(super) cost: f32,
    pub(super) weight: f32,
    /// The units that are reserved or fixed somewhere in it.
    pub(super) closed: UnitSet,
    /// Whether any site has a hint.
    pub(super) has_hints: bool,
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
    /// Present if a trace is wanted.
    pub(super) events: Option<Vec<Event>>,
    /// Those of all intervals.
    pub(super) segments: Vec<Segment>,
    pub(super) sites: Vec<Site>,
    pub(super) occupancy: Occupancy,
    pub(super) fixed: FixedUnits,
    /// For each web, the register that a part of it got last.
    latest: IdVec<ValueId, PhysReg>,
}

impl<'a> Assignment<'a> {
    pub(super) fn new(
        environment: &Environment,
        classes: &'a Classes,
        flow: &'a Flow,
        live: &'a Liveness,
        webs: &'a Webs,
    ) -> Self {
        let (count, leaders) = (live.values.len(), &webs.leaders);
        let segments = live.segments.items().iter().map(|each| (leaders[each.value], *each));
        let sites = live.sites.iter().rev().map(|&(value, site)| (leaders[value], site));
        let (mut segments, mut sites) = (Lists::deal(count, segments), Lists::deal(count, sites));
        let all_units = classes.file.classes.iter().fold(UnitSet::EMPTY, |all, it| all | it.units);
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
            events: None,
            occupancy: Occupancy::new(flow.point_count(), all_units, segments.items().len()),
            fixed: FixedUnits::new(&live.fixed, flow.point_count()),
            segments: segments.take_items(),
            sites: sites.take_items(),
            latest: live.values.ids().map(|_| PhysReg::NONE).collect(),
        };
        this.intervals.reserve(count);
        this.queue.reserve(count);
        for web in live.values.ids().filter(|&web| segments.span(web).len > 0) {
            let (segments, sites) = (segments.span(web), sites.span(web));
            this.segments[segments.range()].sort_unstable_by_key(|segment| segment.start);
            this.sites[sites.range()]
                .sort_by_key(|it| u64::from(it.start) << 32 | u64::from(it.end));
            this.add(web, segments, sites, Stage::Loop(0));
        }
        this
    }

    /// Queues a new interval.
    pub(super) fn add(&mut self, web: ValueId, segments: Span, sites: Span, stage: Stage) {
        let (class, own) =
            (self.webs.class_of(web), (segments.of(&self.segments), sites.of(&self.sites)));
        let size = own.0.iter().map(|segment| segment.end - segment.start).sum();
        let discount = if self.live.values[web].home.is_memory() { 1.0 } else { 0.5 };
        let cost = discount * own.1.iter().map(|site| site.frequency).sum::<f32>();
        let weight = match stage {
            // That with the least choice goes first.
            Stage::Minimal => UNSPILLABLE / self.classes.file.registers_of(class).len() as f32,
            _ => cost / (size as f32 + SIZE_BIAS),
        };
        let withheld = if stage == Stage::Minimal { UnitSet::EMPTY } else { self.withheld };
        let closed = self.reserved | withheld | self.fixed_against(class, own.0, own.1);
        let register = PhysReg::NONE;
        let has_hints = own.1.iter().any(|site| !matches!(site.hint, Target::Any));
        let new = Interval {
            web,
            class,
            segments,
            sites,
            stage,
            size,
            cost,
            weight,
            closed,
            has_hints,
            register,
        };
        self.queue.push(self.intervals.push(new));
    }

    #[inline]
    pub(super) fn is_whole_web(&self, id: IntervalId) -> bool {
        self.intervals[id].stage == Stage::Loop(0)
    }

    /// Ascending.
    #[inline]
    pub(super) fn segments_of(&self, id: IntervalId) -> &[Segment] {
        self.intervals[id].segments.of(&self.segments)
    }

    /// Ascending.
    #[inline]
    pub(super) fn sites_of(&self, id: IntervalId) -> &[Site] {
        self.intervals[id].sites.of(&self.sites)
    }

    /// The units that are fixed in `segments`, except those that are fixed for a loan of the value.
    fn fixed_against(&self, class: RegClass, segments: &[Segment], sites: &[Site]) -> UnitSet {
        if let [only] = segments
            && self.fixed.is_clear(only.start, only.end + 1)
        {
            return UnitSet::EMPTY;
        }
        let may_stay = self.classes.is_disjoint(class);
        let mut loans = sites.iter().filter(|site| site.need == Need::Loan && may_stay).peekable();
        let mut units = UnitSet::EMPTY;
        for &Segment { mut start, end, .. } in segments {
            while let Some(loan) = loans.next_if(|loan| loan.end < end) {
                if let (Target::Register(pin), true) = (loan.hint, loan.end > start) {
                    let own = self.classes.units(self.classes.view(class, pin));
                    units |= self.fixed.between(start, loan.end)
                        | self.fixed.between(loan.end, loan.end + 1) & !own;
                    start = loan.end + 1;
                }
            }
            units |= self.fixed.between(start, end);
        }
        units
    }

    /// The registers of the interval's class that it could have in some part of it.
    pub(super) fn open_registers(&self, id: IntervalId) -> impl Iterator<Item = PhysReg> + use<'a> {
        let (classes, closed) = (self.classes, self.reserved | self.withheld);
        let registers = classes.file.registers_of(self.intervals[id].class).iter().copied();
        registers.filter(move |&register| !classes.units(register).meets(closed))
    }

    /// Whether nothing is in `register` at `point`.
    pub(super) fn is_vacant(&self, register: PhysReg, point: Point) -> bool {
        !self.classes.units(register).meets(self.reserved | self.fixed.between(point, point + 1))
            && !self.is_held(register, &(point..point + 1))
    }

    /// Whether an interval has a unit of `register` anywhere in `range`.
    pub(super) fn is_held(&self, register: PhysReg, range: &Range<Point>) -> bool {
        self.occupancy.is_held(self.classes.unit_list(register), range.start, range.end)
    }

    /// The registers that the interval could have if it were alone, in the order of preference.
    pub(super) fn candidates(&self, id: IntervalId) -> impl Iterator<Item = PhysReg> + use<'a> {
        let (classes, Interval { class, closed, .. }) = (self.classes, &self.intervals[id]);
        let (registers, closed) = (classes.file.registers_of(*class).iter().copied(), *closed);
        registers.filter(move |&register| !classes.units(register).meets(closed))
    }

    #[inline]
    pub(super) fn is_free(&self, id: IntervalId, register: PhysReg) -> bool {
        let units = self.classes.unit_list(register);
        !self.segments_of(id).iter().any(|it| self.occupancy.is_held(units, it.start, it.end))
    }

    /// The candidates that would spare moves, each with their frequency, the best first.
    pub(super) fn hints(&self, id: IntervalId) -> SmallVec<[(PhysReg, f32); 4]> {
        let interval = &self.intervals[id];
        let mut hints: SmallVec<[(PhysReg, f32); 4]> = SmallVec::new();
        let mut wish = |register: PhysReg, frequency: f32| {
            let register = self.classes.view(interval.class, register);
            if let Some(known) = hints.iter_mut().find(|hint| hint.0 == register) {
                known.1 += frequency;
            } else if register != PhysReg::NONE
                && !self.classes.units(register).meets(interval.closed)
            {
                hints.push((register, frequency));
            }
        };
        for site in self.sites_of(id) {
            match site.hint {
                Target::Register(register) => wish(register, site.frequency),
                Target::Value(other) if self.webs.leaders[other] != interval.web => {
                    wish(self.latest[self.webs.leaders[other]], site.frequency);
                }
                _ => {}
            }
        }
        if self.latest[interval.web] != PhysReg::NONE {
            wish(self.latest[interval.web], 0.0);
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints
    }

    /// A free register: a hinted one, or else one that needs no saving, or else any.
    pub(super) fn free_register(&self, id: IntervalId) -> Option<PhysReg> {
        if (self.intervals[id].has_hints || self.latest[self.intervals[id].web] != PhysReg::NONE)
            && let Some(hint) = self.hints(id).iter().find(|hint| self.is_free(id, hint.0))
        {
            return Some(hint.0);
        }
        let mut unpaid = None;
        for register in self.candidates(id) {
            match self.needs_saving(register) {
                false if self.is_free(id, register) => return Some(register),
                true if unpaid.is_none() && self.is_free(id, register) => unpaid = Some(register),
                _ => {}
            }
        }
        unpaid
    }

    pub(super) fn needs_saving(&self, register: PhysReg) -> bool {
        self.classes.units(register).meets(self.unsaved)
    }

    /// The register whose heaviest holder is lightest, if that is lighter than the interval.
    pub(super) fn cheapest_eviction(&self, id: IntervalId) -> Option<(PhysReg, Victims)> {
        let Interval { size, weight, stage, .. } = self.intervals[id];
        let (mut best, mut limit) = (None, if size > LONG { weight / 2.0 } else { weight });
        let is_optional = stage != Stage::Minimal;
        for register in self.candidates(id) {
            let (mut victims, mut heaviest) = (Victims::new(), 0.0f32);
            let mut can_evict = |rival: IntervalId| {
                heaviest = heaviest.max(self.intervals[rival].weight);
                if !victims.contains(&rival) {
                    victims.push(rival);
                }
                heaviest < limit && !(is_optional && victims.len() > MOST_VICTIMS)
            };
            let units = self.classes.unit_list(register);
            if self.segments_of(id).iter().all(|each| {
                self.occupancy.all_holders(units, each.start..each.end, |it| can_evict(it.interval))
            }) {
                (best, limit) = (Some((register, victims)), heaviest);
            }
        }
        best
    }

    pub(super) fn assign(&mut self, id: IntervalId, register: PhysReg) {
        let (interval, units) = (&mut self.intervals[id], self.classes.units(register));
        (interval.register, self.latest[interval.web]) = (register, register);
        self.unsaved &= !units;
        for segment in interval.segments.of(&self.segments) {
            self.occupancy.take(self.classes.unit_list(register), segment.start, segment.end, id);
        }
    }

    /// Gives `register` to the interval, and queues the `victims` that held it.
    pub(super) fn evict(&mut self, id: IntervalId, register: PhysReg, victims: Victims) {
        self.evictions += victims.len();
        for victim in victims {
            self.note(victim, Decision::Evicted(self.intervals[victim].register, id.index()));
            self.unassign(victim);
            self.queue.push(victim);
        }
        self.assign(id, register);
    }

    /// Gives the members of sequences their places, before other intervals can take them.
    pub(super) fn place_members(&mut self) {
        if self.live.runs.is_empty() {
            return;
        }
        let members = self.live.runs.iter().flat_map(|run| &run.members);
        let webs: HashSet<ValueId> = members.map(|&(_, value)| self.webs.leaders[value]).collect();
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
        for segment in interval.segments.of(&self.segments) {
            self.occupancy.release(self.classes.unit_list(register), segment.start, segment.end);
        }
    }
}
