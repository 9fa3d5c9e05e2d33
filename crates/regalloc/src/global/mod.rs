//! The global allocators, and the steps that they share.
//!
//! Liveness gives each value its segments, coalescing joins values into *webs*, and each web starts
//! as one *interval*. A [`Strategy`] gives intervals registers, splitting them as it sees fit.
//! Wherever no interval with a register covers a value, it is in its web's slot or is recomputed.
//!
//! Each instruction has four *points*, and all terminators of a block count as one instruction.
//! Parallel moves arrive only at [`REST`] and [`USE`]. A pinned operand takes its register away
//! from every interval at one point and is served by such a move, so no interval is ever pinned.
//!
//! Until the last step a function changes only by swaps of operands that commute. A step that
//! finds constraints it cannot meet may therefore decline, and the fast allocator then takes the
//! function or says why nothing can.

mod assignment;
mod basic;
mod constraints;
mod edges;
mod flow;
mod greedy;
mod life;
mod liveness;
mod occupancy;
mod pbqp;
mod regions;
mod resolve;
mod rewrite;
mod sequences;
mod shuffle;
mod solver;
mod split;
mod trace;
mod values;
mod webs;

pub use trace::{Decision, Event, Moment, Trace, TracedInterval};

use lanewright_mir::{Function, Location, Unsupported};

use self::assignment::Assignment;
use self::edges::Exits;
use self::flow::Flow;
use self::liveness::Liveness;
use self::webs::Webs;
use crate::classes::Classes;
use crate::{Allocator, Environment};

type Point = u32;

/// Between two instructions.
const REST: Point = 0;
const USE: Point = 1;
const CLOBBER: Point = 2;
const DEF: Point = 3;
/// The points of one instruction.
const STEP: Point = 4;

/// What an added instruction costs by being there, as a frequency. Without it, rare code would
/// fill with stores and reloads that each spare a little time.
const BULK: f32 = 0.125;

/// The function is left to another allocator.
struct Declined;

type Result<T = ()> = std::result::Result<T, Declined>;

/// What sets one global allocator apart from the others.
trait Strategy {
    /// Empties the queue of `assignment`, leaving a register at every site that needs one.
    fn assign(&self, assignment: &mut Assignment) -> Result;
}

/// A register allocator, as `-regalloc` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// One sweep through the blocks.
    Fast,
    /// Whole live intervals, the most used first.
    Basic,
    /// Live intervals with eviction and splitting.
    Greedy,
    /// All live intervals at once, as a partitioned Boolean quadratic problem.
    Pbqp,
}

/// What became of one function.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The allocator that did the work, which is another for a function that was declined.
    pub algorithm: Algorithm,
    /// How often an interval was replaced by smaller ones, and lost its register to another.
    pub splits: usize,
    pub evictions: usize,
}

impl Allocator {
    /// Like [`allocate`](Self::allocate) with any algorithm.
    pub fn allocate_with(
        &mut self,
        algorithm: Algorithm,
        function: &mut Function,
        environment: &Environment,
    ) -> std::result::Result<Outcome, Unsupported> {
        let save_cost = environment.target.save_cost();
        let greedy = greedy::Greedy { finds_regions: !self.skips_regions, save_cost };
        let attempts: &[(Algorithm, &dyn Strategy)] = match algorithm {
            Algorithm::Fast => &[],
            Algorithm::Basic => &[(algorithm, &basic::Basic)],
            Algorithm::Greedy => &[(algorithm, &greedy)],
            Algorithm::Pbqp => &[(algorithm, &pbqp::Pbqp), (Algorithm::Greedy, &greedy)],
        };
        for &(used, strategy) in attempts {
            self.classes.describe(&environment.machine.registers);
            self.classes.list_units();
            let slots = function.frame.slots.len();
            if let Ok((splits, evictions)) =
                allocate(strategy, function, environment, &self.classes, self.trace.as_mut())
            {
                if used != algorithm {
                    let remark = "too large for the PBQP allocator, so the greedy one is used";
                    function.remarks.push((Location::default(), remark.into()));
                }
                return Ok(Outcome { algorithm: used, splits, evictions });
            }
            function.frame.slots.truncate(slots);
        }
        self.allocate(function, environment)?;
        Ok(Outcome { algorithm: Algorithm::Fast, splits: 0, evictions: 0 })
    }
}

/// Gives the numbers of splits and evictions.
fn allocate(
    strategy: &dyn Strategy,
    function: &mut Function,
    environment: &Environment,
    classes: &Classes,
    trace: Option<&mut Trace>,
) -> Result<(usize, usize)> {
    let exits = Exits::new(function, environment.machine);
    let flow = Flow::new(function, environment.machine, &exits);
    let analyse = |function: &mut Function, sequences| {
        let mut liveness = Liveness::new(function, environment, classes, &flow, sequences)?;
        let webs = Webs::new(function, &mut liveness, classes, &flow);
        Ok((liveness, webs))
    };
    let (mut liveness, mut webs) = analyse(function, None)?;
    let choices;
    if !liveness.runs.is_empty() {
        choices =
            sequences::choose(&Assignment::new(environment, classes, &flow, &liveness, &webs));
        (liveness, webs) = analyse(function, Some(&choices))?;
    }
    let mut assignment = Assignment::new(environment, classes, &flow, &liveness, &webs);
    assignment.events = trace.is_some().then(Vec::new);
    strategy.assign(&mut assignment)?;
    if let Some(trace) = trace {
        *trace = assignment.trace(function);
    }
    let plan = resolve::Plan::new(function, &assignment);
    rewrite::rewrite(function, environment, &assignment, &exits, plan)?;
    Ok((assignment.splits, assignment.evictions))
}
