//! Finds the moves that an assignment needs, inside blocks and on edges, and gives out slots.
//!
//! A value is stored either once, where it is born, or wherever it leaves a register, whichever is
//! less frequent. Webs whose lives lie apart share a slot.
//!
//! The operands of a sealed block's phi are *posted* to a slot of their own and collected inside the
//! block, because the phi's old value may be wanted on another edge.

use lanewright_mir::{BlockId, Function, FunctionFlags, PhysReg, RegClass, SlotId};
use lanewright_support::{IdVec, Lists};

use super::assignment::{Assignment, Interval};
use super::liveness::Target;
use super::values::{Home, Value, ValueId};
use super::{BULK, CLOBBER, Point, STEP};
use crate::slots::SlotPool;

/// Where a parallel move happens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Before(Point),
    Edge(BlockId, BlockId),
}

/// Each end is a value and its register, or `NONE` for the value's home.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) gap: Gap,
    pub(super) from: (ValueId, PhysReg),
    pub(super) to: (ValueId, PhysReg),
}

impl Transfer {
    /// Orders by gap, with the edges last, and then by destination.
    #[inline]
    fn rank(&self) -> u128 {
        let gap = match self.gap {
            Gap::Before(point) => u64::from(point),
            Gap::Edge(from, to) => u64::from(from.0 + 1) << 32 | u64::from(to.0),
        };
        u128::from(gap) << 64 | u128::from(self.to.0.0) << 16 | u128::from(self.to.1.0)
    }
}

pub(super) struct Plan {
    /// The ascending ranges in which a value has a register, if its web was split or it is local.
    parts: Lists<ValueId, (Point, Point, PhysReg)>,
    /// The register of each other value, if it has one.
    whole: IdVec<ValueId, PhysReg>,
    /// Sorted by gap.
    pub(super) transfers: Vec<Transfer>,
    /// To the phis of sealed blocks.
    pub(super) posted: Vec<Transfer>,
    /// For each web.
    pub(super) slots: IdVec<ValueId, SlotId>,
}

impl Plan {
    pub(super) fn new(function: &mut Function, state: &Assignment) -> Self {
        let Assignment { live, .. } = *state;
        let mut whole: IdVec<_, _> = live.values.ids().map(|_| PhysReg::NONE).collect();
        let mut parts = Vec::new();
        for (id, &Interval { register, .. }) in state.intervals.iter() {
            for each in state.segments_of(id).iter().filter(|_| register != PhysReg::NONE) {
                match state.is_whole_web(id) && !live.values[each.value].is_local {
                    true => whole[each.value] = register,
                    false => parts.push((each.value, (each.start, each.end, register))),
                }
            }
        }
        parts.sort_unstable_by_key(|(_, part)| part.0);
        let parts = Lists::deal(live.values.len(), parts.iter().copied());
        let mut plan = Self {
            whole,
            parts,
            transfers: Vec::with_capacity(2 * live.deliveries.len()),
            posted: Vec::new(),
            slots: IdVec::default(),
        };
        plan.inside_blocks(state);
        plan.on_edges(state);
        plan.place_stores(state);
        plan.transfers.sort_unstable_by_key(Transfer::rank);
        plan.assign_slots(function, state);
        plan
    }

    /// The register of `value` at a `point` at which it is live, or `NONE`.
    #[inline]
    pub(super) fn register(&self, value: ValueId, point: Point) -> PhysReg {
        match self.whole[value] {
            PhysReg::NONE => self.part(value, point),
            register => register,
        }
    }

    fn part(&self, value: ValueId, point: Point) -> PhysReg {
        let parts = &self.parts[value];
        let next = parts.get(parts.partition_point(|part| part.1 <= point));
        next.filter(|part| part.0 <= point).map_or(PhysReg::NONE, |part| part.2)
    }

    /// Where the move that arrives at `point` finds a value that is live before it.
    fn source(&self, state: &Assignment, value: ValueId, point: Point) -> (ValueId, PhysReg) {
        // Recomputing costs no more than a copy, and the value may not be live.
        let is_kept = state.live.values[value].home == Home::Slot;
        (value, if is_kept { self.register(value, point - 1) } else { PhysReg::NONE })
    }

    fn push(
        &mut self,
        state: &Assignment,
        gap: Gap,
        from: (ValueId, PhysReg),
        to: (ValueId, PhysReg),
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
            if info.pin != PhysReg::NONE && info.has_segments() {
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
                Target::Value(result) => match self.register(result, point) {
                    PhysReg::NONE => {
                        let from = self.source(state, value, point);
                        self.push(state, Gap::Before(point), from, (result, PhysReg::NONE));
                        continue;
                    }
                    register => register,
                },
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
        for &to in &flow.order {
            for &value in &live.live_in[to] {
                if self.parts[value].is_empty() {
                    continue;
                }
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
        let is_stored = |value: &Value| value.home == Home::Stored;
        if !self.transfers.iter().any(is_store) && !live.values.values().iter().any(is_stored) {
            return;
        }
        let forced = |value: &Value| if is_stored(value) { f32::INFINITY } else { 0.0 };
        let mut costs: IdVec<ValueId, f32> = live.values.values().iter().map(forced).collect();
        for each in self.transfers.iter().filter(|each| is_store(each)) {
            costs[each.from.0] += BULK
                + match each.gap {
                    Gap::Before(point) => flow.block_at(point).frequency,
                    // The edge may need a jump as well.
                    Gap::Edge(from, to) => 1.5 * flow.edge_frequency(from, to),
                };
        }
        let mut at_birth: IdVec<ValueId, bool> = live.values.ids().map(|_| false).collect();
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
            at_birth[value] = first == PhysReg::NONE || costs[value] > BULK + block.frequency;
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
        let ends = self.transfers.iter().chain(&self.posted).flat_map(|each| [each.from, each.to]);
        let operands = live.operands.iter().filter_map(|&(_, target, point)| match target {
            Target::Value(value) => Some((value, self.register(value, point))),
            _ => None,
        });
        let mut spilled: Vec<(ValueId, RegClass)> = Vec::new();
        ends.chain(operands).for_each(|(value, register)| {
            if register == PhysReg::NONE && live.values[value].home.is_memory() {
                spilled.push((webs.leaders[value], webs.class_of(value)));
            }
        });
        if spilled.is_empty() {
            return;
        }
        let mut lives: IdVec<ValueId, (Point, Point)> = IdVec::default();
        lives.reset(live.values.len(), (Point::MAX, 0));
        let returns_twice = function.flags.contains(FunctionFlags::RETURNS_TWICE);
        for (value, info) in live.values.iter() {
            let (life, segments) = (&mut lives[webs.leaders[value]], &live.segments[value]);
            if returns_twice || info.home == Home::Stored {
                *life = (0, Point::MAX);
            } else if let Some((first, last)) = segments.first().zip(segments.last()) {
                *life = (life.0.min(first.start), life.1.max(last.end));
            }
        }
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
fn birth_gap(state: &Assignment, value: ValueId) -> Gap {
    let Value { birth, maker, .. } = state.live.values[value];
    maker.some().map_or(Gap::Before(birth), |from| Gap::Edge(from, state.flow.owner_of(birth)))
}

fn pinned_view(state: &Assignment, value: ValueId) -> PhysReg {
    state.classes.view(state.webs.class_of(value), state.live.values[value].pin)
}
