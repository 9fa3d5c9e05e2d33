//! The PBQP allocator: all intervals at once, as one [`Problem`] of least cost.
//!
//! An interval's first option is to be spilled, and the others are the registers of its class.
//! Spilled intervals leave minimal ones, and the problem is posed again. Whatever the last round
//! leaves without a register is placed as the basic allocator would.

use std::collections::{BTreeSet, HashMap};
use std::iter::once;
use std::rc::Rc;

use lanewright_mir::{PhysReg, RegClass};

use super::assignment::{Assignment, IntervalId, Stage};
use super::basic::Basic;
use super::liveness::Target;
use super::solver::{Cost, Matrix, Problem};
use super::{Declined, Result, Strategy};

const ROUNDS: usize = 4;
/// The most pairs of overlapping segments in a problem.
const MOST_OVERLAPS: usize = 2_000_000;
/// Makes a register that needs no saving win a tie.
const SAVE_COST: Cost = 1.0 / 64.0;

pub(super) struct Pbqp;

impl Strategy for Pbqp {
    fn assign(&self, state: &mut Assignment) -> Result {
        for round in 1..=ROUNDS {
            let nodes = std::mem::take(&mut state.queue);
            let choices = pose(state, &nodes)?.solve();
            let mut kept = Vec::new();
            for (&id, choice) in nodes.iter().zip(choices) {
                if choice == 0 && state.intervals[id].stage != Stage::Minimal {
                    state.spill(id);
                } else {
                    kept.push((id, options(state, state.intervals[id].class).nth(choice)));
                }
            }
            if round < ROUNDS && !state.queue.is_empty() {
                state.queue.extend(kept.iter().map(|each| each.0));
                continue;
            }
            // The heuristic may leave a node with nothing but infinite costs.
            for (id, register) in kept {
                let is_open = |&r: &PhysReg| state.candidates(id).any(|each| each == r);
                match register.filter(is_open).filter(|&r| state.is_free(id, r)) {
                    Some(register) => state.assign(id, register),
                    None => state.queue.push(id),
                }
            }
            break;
        }
        Basic.assign(state)
    }
}

fn options(state: &Assignment, class: RegClass) -> impl Iterator<Item = PhysReg> + Clone + use<> {
    once(PhysReg::NONE).chain(state.classes.file.registers_of(class).iter().copied())
}

fn pose(state: &Assignment, nodes: &[IntervalId]) -> Result<Problem> {
    let classes = state.classes;
    let class_of = |node: usize| state.intervals[nodes[node]].class;
    let matrix = |a: usize, b: usize, cost: &dyn Fn(PhysReg, PhysReg) -> Cost| {
        let (rows, columns) = (options(state, class_of(a)), options(state, class_of(b)));
        let width = columns.clone().count();
        Matrix::new(width, rows.flat_map(|x| columns.clone().map(move |y| cost(x, y))).collect())
    };
    let mut problem = Problem::default();
    let (mut segments, mut whole_webs) = (Vec::new(), HashMap::new());
    for (node, &id) in nodes.iter().enumerate() {
        let interval = &state.intervals[id];
        let hints = state.hints(id);
        let costs = options(state, interval.class).map(|register| match register {
            PhysReg::NONE if interval.stage == Stage::Minimal => Cost::INFINITY,
            PhysReg::NONE => interval.cost + 2.0 * SAVE_COST,
            _ if classes.units(register).meets(interval.closed) => Cost::INFINITY,
            _ => {
                let missed = hints.iter().filter(|hint| hint.0 != register).map(|hint| hint.1);
                missed.sum::<Cost>() + if state.needs_saving(register) { SAVE_COST } else { 0.0 }
            }
        });
        problem.add_node(costs.collect());
        segments.extend(state.segments_of(id).iter().map(|each| (each.start, each.end, node)));
        if interval.stage != Stage::Minimal {
            whole_webs.insert(interval.web, node);
        }
    }

    segments.sort_unstable();
    let (mut active, mut pairs) = (Vec::<(u32, usize)>::new(), Vec::new());
    let mut budget = MOST_OVERLAPS;
    for (start, end, node) in segments {
        active.retain(|each| each.0 > start);
        budget = budget.checked_sub(active.len()).ok_or(Declined)?;
        let units = |node| classes.file.class(class_of(node)).units;
        let rivals = active.iter().filter(|each| units(each.1).meets(units(node)));
        pairs.extend(rivals.map(|each| (each.1.min(node), each.1.max(node))));
        active.push((end, node));
    }
    let pairs = BTreeSet::from_iter(pairs);
    let mut shared = HashMap::new();
    for &(a, b) in &pairs {
        let overlap = |x, y| classes.units(x).meets(classes.units(y));
        let make = || matrix(a, b, &|x, y| if overlap(x, y) { Cost::INFINITY } else { 0.0 });
        let costs = shared.entry((class_of(a), class_of(b))).or_insert_with(make);
        problem.add_edge(a, b, Rc::clone(costs));
    }

    // Both ends of a move have a hint, so the lower node speaks for the two.
    for (a, &id) in nodes.iter().enumerate() {
        for site in state.sites_of(id) {
            if let Target::Value(other) = site.hint
                && let Some(&b) = whole_webs.get(&state.webs.leaders[other])
                && a < b
                && !pairs.contains(&(a, b))
            {
                let moves = |x: PhysReg, y: PhysReg| {
                    ![x, y].contains(&PhysReg::NONE)
                        && classes.lowest_unit(x) != classes.lowest_unit(y)
                };
                let costs = matrix(a, b, &|x, y| if moves(x, y) { site.frequency } else { 0.0 });
                problem.add_edge(a, b, costs);
            }
        }
    }
    Ok(problem)
}
