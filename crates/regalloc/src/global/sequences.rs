//! Chooses a sequence for each run of members, so that their values can live right there.
//!
//! The choices are one [`Problem`] with a node for each run. A choice costs a move for each member
//! that cannot stay in its place: because that is closed to it, because another run wants the same
//! web elsewhere, or because a web that is live at the same time wants the same register.

use std::collections::{BTreeMap, HashMap};

use lanewright_mir::{PhysReg, RegClass, UnitSet};
use smallvec::SmallVec;

use super::assignment::{Assignment, IntervalId};
use super::liveness::{Need, Target};
use super::solver::{Cost, Matrix, Problem};
use super::values::ValueId;

/// The pairs of runs that get an edge, for each run and for the function. Others are left to luck.
const EDGES_PER_RUN: usize = 16;
const FREE_EDGES: usize = 1024;
/// How many of the segments that are live at once each one is compared with.
const MOST_ACTIVE: usize = 64;
/// A move for a register that needs saving, relative to one for a call of the function.
const SAVE_COST: Cost = 1.0 / 4.0;

/// Operands that must be the members of one sequence.
pub(super) struct Run {
    /// The first of them, in the function's operand pool.
    pub(super) operand: u32,
    pub(super) class: RegClass,
    pub(super) frequency: f32,
    /// Each value with its position in the sequence.
    pub(super) members: SmallVec<[(usize, ValueId); 4]>,
}

/// A sequence for each run, by its first operand.
pub(super) type Choices = HashMap<u32, PhysReg>;

/// A run and a position in it.
type Seat = (usize, usize);

/// Two positions, and whether they should get the same register or disjoint ones.
type Wish = (usize, usize, bool);

pub(super) fn choose(state: &Assignment) -> Choices {
    let (runs, classes) = (&state.live.runs, state.classes);
    let options = |run: usize| classes.file.registers_of(runs[run].class);
    let units = |sequence: PhysReg, position: usize| {
        classes.units(classes.file.members_of(sequence)[position])
    };
    let intervals: HashMap<ValueId, IntervalId> =
        state.intervals.iter().map(|(id, each)| (each.web, id)).collect();
    let mut seats: BTreeMap<IntervalId, Vec<Seat>> = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        for &(position, value) in &run.members {
            if let Some(&id) = intervals.get(&state.webs.leaders[value]) {
                seats.entry(id).or_default().push((index, position));
            }
        }
    }

    let mut costs: Vec<Vec<Cost>> =
        (0..runs.len()).map(|run| vec![0.0; options(run).len()]).collect();
    let mut charge = |(run, position): Seat, cost: &dyn Fn(UnitSet) -> Cost| {
        for (total, &sequence) in costs[run].iter_mut().zip(options(run)) {
            *total += cost(units(sequence, position));
        }
    };
    let mut wishes: BTreeMap<(usize, usize), Vec<Wish>> = BTreeMap::new();
    let mut wish = |a: Seat, b: Seat, is_same: bool| {
        let (a, b) = (a.min(b), a.max(b));
        if a.0 != b.0 && wishes.len() < FREE_EDGES + EDGES_PER_RUN * runs.len() {
            wishes.entry((a.0, b.0)).or_default().push((a.1, b.1, is_same));
        }
    };
    for (&id, own) in &seats {
        let (closed, pin) = (state.intervals[id].closed, pin_of(state, id));
        for &seat in own {
            let frequency = runs[seat.0].frequency;
            charge(seat, &|units| {
                let moves = pin
                    .filter(|&(pin, _)| !classes.units(pin).meets(units))
                    .map_or(0.0, |pin| pin.1);
                let saves = if units.meets(state.unsaved) { SAVE_COST } else { 0.0 };
                moves + saves + if units.meets(closed) { frequency } else { 0.0 }
            });
        }
        own.windows(2).for_each(|pair| wish(pair[0], pair[1], true));
    }
    for (a, b) in overlaps(state, &seats) {
        for (id, other) in [(a, b), (b, a)] {
            let Some(&seat) = seats.get(&id).and_then(|own| own.first()) else { continue };
            match (seats.get(&other), pin_of(state, other)) {
                (Some(theirs), _) if id < other => wish(seat, theirs[0], false),
                (None, Some((pin, frequency))) => {
                    charge(seat, &|units| {
                        if units.meets(classes.units(pin)) { frequency } else { 0.0 }
                    });
                }
                _ => {}
            }
        }
    }

    let mut problem = Problem::default();
    for (run, mut costs) in costs.into_iter().enumerate() {
        let reserved = options(run).iter().map(|&each| classes.units(each).meets(state.reserved));
        costs
            .iter_mut()
            .zip(reserved)
            .filter(|each| each.1)
            .for_each(|each| *each.0 = Cost::INFINITY);
        problem.add_node(costs);
    }
    for ((a, b), wishes) in wishes {
        let frequency = runs[a].frequency.min(runs[b].frequency);
        let cost = |x: PhysReg, y: PhysReg| {
            let is_denied = |&&(p, q, is_same): &&Wish| units(x, p).meets(units(y, q)) != is_same;
            frequency * wishes.iter().filter(is_denied).count() as Cost
        };
        let costs = options(a).iter().flat_map(|&x| options(b).iter().map(move |&y| cost(x, y)));
        problem.add_edge(a, b, Matrix::new(options(b).len(), costs.collect()));
    }
    let choices = problem.solve().into_iter().enumerate();
    choices.map(|(run, choice)| (runs[run].operand, options(run)[choice])).collect()
}

/// The register that the interval is most often moved to or from for a reason other than a
/// sequence, and how often.
fn pin_of(state: &Assignment, id: IntervalId) -> Option<(PhysReg, f32)> {
    let moves =
        state.sites_of(id).iter().filter(|site| matches!(site.need, Need::Move | Need::Loan));
    let pins = moves.filter_map(|site| match site.hint {
        Target::Register(pin) => Some((pin, site.frequency)),
        _ => None,
    });
    pins.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The pairs of intervals that are live at once, of which one is a member and the other is a
/// member or has a pin.
fn overlaps(
    state: &Assignment,
    seats: &BTreeMap<IntervalId, Vec<Seat>>,
) -> Vec<(IntervalId, IntervalId)> {
    let runs = state.live.runs.iter();
    let units =
        runs.fold(Default::default(), |all, run| state.classes.file.class(run.class).units | all);
    let mut segments = Vec::new();
    for id in state.intervals.ids() {
        let is_pinned =
            pin_of(state, id).is_some_and(|pin| state.classes.units(pin.0).meets(units));
        if is_pinned || seats.contains_key(&id) {
            segments.extend(state.segments_of(id).iter().map(|each| (each.start, each.end, id)));
        }
    }
    segments.sort_unstable();
    let (mut active, mut pairs) = (Vec::<(u32, IntervalId)>::new(), Vec::new());
    for (start, end, id) in segments {
        active.retain(|each| each.0 > start);
        let rivals =
            active.iter().filter(|each| seats.contains_key(&id) || seats.contains_key(&each.1));
        pairs.extend(rivals.map(|each| (each.1.min(id), each.1.max(id))));
        if active.len() < MOST_ACTIVE {
            active.push((end, id));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
