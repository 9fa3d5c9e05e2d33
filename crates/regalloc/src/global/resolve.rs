//! Finds the moves that an assignment needs, inside blocks and on edges, and gives out slots.
//!
//! A value is stored either once, where it is born, or wherever it leaves a register, whichever is
//! less frequent. Webs whose lives lie apart share a slot.
//!
//! The operands of a sealed block's phi are *posted* to a slot of their own and collected inside the
//! block, because the phi's old value may be wanted on another edge.

use lanewright_mir::{BlockId, Function, FunctionFlags, PhysReg, RegClass, SlotId, VirtReg};
use lanewright_support::IdVec;
use smallvec::SmallVec;

use super::assignment::Assignment;
use super::liveness::{Home, Target, Value};
use super::{CLOBBER, Point, STEP};
use crate::slots::SlotPool;

/// Where a parallel move happens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Before(Point),
    Edge(BlockId, BlockId),
}

/// Each end is a value and its register, or `NONE` for the value's home.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) gap: Gap,
    pub(super) from: (VirtReg, PhysReg),
    pub(super) to: (VirtReg, PhysReg),
}

/// The ascending ranges in which a value has a register.
type Parts = SmallVec<[(Point, Point, PhysReg); 1]>;

pub(super) struct Plan {
    parts: IdVec<VirtReg, Parts>,
    /// Sorted by gap.
    pub(super) transfers: Vec<Transfer>,
    /// To the phis of sealed blocks, sorted by edge.
    pub(super) posted: Vec<Transfer>,
    /// For each web.
    pub(super) slots: IdVec<VirtReg, SlotId>,
}

impl Plan {
    pub(super) fn new(function: &mut Function, state: &Assignment) -> Self {
        let mut plan = Self {
            parts: IdVec::default(),
            transfers: Vec::new(),
            posted: Vec::new(),
            slots: IdVec::default(),
        };
        plan.parts.reset(state.live.values.len(), SmallVec::new());
        for interval in state.intervals.values().iter().filter(|i| i.register != PhysReg::NONE) {
            for segment in &interval.segments {
                plan.parts[segment.value].push((segment.start, segment.end, interval.register));
            }
        }
        plan.parts.values_mut().iter_mut().for_each(|parts| parts.sort_unstable_by_key(|p| p.0));
        plan.inside_blocks(state);
        plan.on_edges(state);
        plan.place_stores(state);
        let rank = |value: VirtReg| state.live.values[value].rank;
        plan.transfers.sort_by_key(|each| (each.gap, rank(each.to.0), each.to.1.0));
        plan.assign_slots(function, state);
        plan
    }

    /// The register of `value` at `point`, or `NONE`.
    pub(super) fn register(&self, value: VirtReg, point: Point) -> PhysReg {
        let parts = &self.parts[value];
        let next = parts.get(parts.partition_point(|part| part.1 <= point));
        next.filter(|part| part.0 <= point).map_or(PhysReg::NONE, |part| part.2)
    }

    /// Where the move that arrives at `point` finds a value that is live before it.
    fn source(&self, state: &Assignment, value: VirtReg, point: Point) -> (VirtReg, PhysReg) {
        // Recomputing costs no more than a copy, and the value may not be live.
        let is_kept = state.live.values[value].home == Home::Slot;
        (value, if is_kept { self.register(value, point - 1) } else { PhysReg::NONE })
    }

    fn push(
        &mut self,
        state: &Assignment,
        gap: Gap,
        from: (VirtReg, PhysReg),
        to: (VirtReg, PhysReg),
    ) {
        let is_same_web = state.webs.leaders[from.0] == state.webs.leaders[to.0];
        let is_needless = state.live.values[from.0].home == Home::Undefined
            || (to.1 == PhysReg::NONE && !state.live.values[to.0].home.is_memory())
            || (from.1 == to.1 && (is_same_web || to.1 != PhysReg::NONE));
        if !is_needless {
            self.transfers.push(Transfer { gap, from, to });
        }
    }

    fn inside_blocks(&mut self, state: &Assignment) {
        let Assignment { live, flow, classes, webs, .. } = *state;
        let view = |value, register| classes.view(webs.class_of(value), register);
        for (value, info) in live.values.iter() {
            if info.pin != PhysReg::NONE && !info.segments.is_empty() {
                let to = (value, self.register(value, info.birth));
                self.push(state, birth_gap(state, value), (value, pinned_view(state, value)), to);
            }
            for index in 0..self.parts[value].len() {
                let (start, end, register) = self.parts[value][index];
                let block = flow.block_at(start);
                let mut entry = register;
                if start != info.birth && start != block.start {
                    entry = self.register(value, start - 1);
                    self.push(state, Gap::Before(start), (value, entry), (value, register));
                }
                let is_in_slot = entry == PhysReg::NONE && end <= block.end;
                if !is_in_slot
                    && live.is_live(value, end)
                    && flow.block_at(end).start != end
                    && self.register(value, end) == PhysReg::NONE
                {
                    // No code can go inside an instruction, so the store comes before it.
                    let at = if end % STEP == CLOBBER { end - 1 } else { end };
                    let from = (value, self.register(value, at - 1));
                    self.push(state, Gap::Before(at), from, (value, PhysReg::NONE));
                }
            }
        }
        for &(point, value, target) in &live.deliveries {
            let register = match target {
                Target::Value(result) if self.register(result, point) == PhysReg::NONE => {
                    let (from, to) = (self.source(state, value, point), (result, PhysReg::NONE));
                    self.push(state, Gap::Before(point), from, to);
                    continue;
                }
                Target::Value(result) => self.register(result, point),
                Target::Register(pin) => pin,
                Target::Any => unreachable!("a delivery has a destination"),
            };
            // All of the value is read, even if the result that it is tied to is narrower.
            let to = (value, view(value, register));
            self.push(state, Gap::Before(point), self.source(state, value, point), to);
        }
    }

    fn on_edges(&mut self, state: &Assignment) {
        let Assignment { live, flow, .. } = *state;
        let is_split = |(value, parts): (VirtReg, &Parts)| {
            let segments = live.values[value].segments.iter();
            let whole = |first: PhysReg| segments.map(move |s| (s.start, s.end, first));
            parts.first().is_some_and(|first| !parts.iter().copied().eq(whole(first.2)))
        };
        let split: IdVec<VirtReg, bool> = self.parts.iter().map(is_split).collect();
        for &to in &flow.order {
            for &value in live.live_in[to].iter().filter(|&&value| split[value]) {
                let wanted = (value, self.register(value, flow.blocks[to].start));
                for &from in flow.predecessors(to) {
                    let found = (value, self.register(value, flow.blocks[from].end - 1));
                    self.push(state, Gap::Edge(from, to), found, wanted);
                }
            }
        }
        for each in live.inputs.iter().filter(|each| live.values[each.phi].is_wanted()) {
            let from = match live.is_born_on_edge(each) {
                true => (each.input, pinned_view(state, each.input)),
                false => self.source(state, each.input, flow.blocks[each.from].end),
            };
            let (gap, to) = (
                Gap::Edge(each.from, each.to),
                self.register(each.phi, flow.blocks[each.to].start),
            );
            if !flow.blocks[each.to].is_sealed {
                self.push(state, gap, from, (each.phi, to));
            } else if live.values[each.input].home != Home::Undefined {
                self.posted.push(Transfer { gap, from, to: (each.phi, to) });
            }
        }
    }

    fn place_stores(&mut self, state: &Assignment) {
        let Assignment { live, flow, webs, .. } = *state;
        let is_store = |each: &Transfer| {
            each.to.1 == PhysReg::NONE && webs.leaders[each.from.0] == webs.leaders[each.to.0]
        };
        let forced = |value: &Value| if value.home == Home::Stored { f32::INFINITY } else { 0.0 };
        let mut costs: IdVec<VirtReg, f32> = live.values.values().iter().map(forced).collect();
        for each in self.transfers.iter().filter(|each| is_store(each)) {
            costs[each.from.0] += match each.gap {
                Gap::Before(point) => flow.block_at(point).frequency,
                // The edge may need a jump as well.
                Gap::Edge(from, to) => 1.5 * flow.edge_frequency(from, to),
            };
        }
        let mut at_birth: IdVec<VirtReg, bool> = live.values.ids().map(|_| false).collect();
        let mut stores = Vec::new();
        for (value, info) in live.values.iter().filter(|&(value, _)| costs[value] > 0.0) {
            let (block, first) = (flow.block_at(info.birth), self.register(value, info.birth));
            let (gap, register) = match info.birth {
                _ if info.pin != PhysReg::NONE => {
                    (birth_gap(state, value), pinned_view(state, value))
                }
                birth if birth == block.start => (Gap::Before(birth + 1), first),
                birth => (Gap::Before(birth.next_multiple_of(STEP)), first),
            };
            at_birth[value] = first == PhysReg::NONE || costs[value] > block.frequency;
            if at_birth[value] && register != PhysReg::NONE {
                let (from, to) = ((value, register), (value, PhysReg::NONE));
                stores.push(Transfer { gap, from, to });
            }
        }
        self.transfers.retain(|each| !(is_store(each) && at_birth[each.from.0]));
        self.transfers.append(&mut stores);
    }

    fn assign_slots(&mut self, function: &mut Function, state: &Assignment) {
        let Assignment { live, webs, classes, .. } = *state;
        self.slots.reset(live.values.len(), SlotId::NONE);
        let mut lives: IdVec<VirtReg, (Point, Point)> = IdVec::default();
        lives.reset(live.values.len(), (Point::MAX, 0));
        let returns_twice = function.flags.contains(FunctionFlags::RETURNS_TWICE);
        for (value, info) in live.values.iter() {
            let life = &mut lives[webs.leaders[value]];
            if returns_twice || info.home == Home::Stored {
                *life = (0, Point::MAX);
            } else if let Some((first, last)) = info.segments.first().zip(info.segments.last()) {
                *life = (life.0.min(first.start), life.1.max(last.end));
            }
        }
        let ends = self.transfers.iter().chain(&self.posted).flat_map(|each| [each.from, each.to]);
        let operands = live.operands.iter().filter_map(|&(_, target, point)| match target {
            Target::Value(value) => Some((value, self.register(value, point))),
            _ => None,
        });
        let spilled = ends
            .chain(operands)
            .filter(|&(v, r)| r == PhysReg::NONE && live.values[v].home.is_memory());
        let mut spilled: Vec<(VirtReg, RegClass)> =
            spilled.map(|(value, _)| (webs.leaders[value], webs.class_of(value))).collect();
        spilled.sort_by_key(|&(web, _)| lives[web].0);
        let mut pool = SlotPool::default();
        for (web, class) in spilled {
            if self.slots[web] == SlotId::NONE {
                let ((start, end), class) = (lives[web], classes.file.class(class));
                self.slots[web] = pool.take(&mut function.frame, class, start, end);
            }
        }
    }
}

/// Where a pinned result leaves its register.
fn birth_gap(state: &Assignment, value: VirtReg) -> Gap {
    let Value { birth, maker, .. } = state.live.values[value];
    maker.some().map_or(Gap::Before(birth), |from| Gap::Edge(from, state.flow.owner_of(birth)))
}

fn pinned_view(state: &Assignment, value: VirtReg) -> PhysReg {
    state.classes.view(state.webs.class_of(value), state.live.values[value].pin)
}
