//! Lets each allocator loose on a copy of a function, and finishes the copy to learn its size.

use std::time::{Duration, Instant};

use lanewright_explain::{Figures, Trial};
use lanewright_mir::Function;
use lanewright_regalloc::{Algorithm, Statistics};

use super::encoding;
use crate::job::Job;
use crate::pipeline::{PIPELINE, Passes, Task};

const ALLOCATORS: [(&str, Algorithm); 4] = [
    ("fast", Algorithm::Fast),
    ("basic", Algorithm::Basic),
    ("greedy", Algorithm::Greedy),
    ("pbqp", Algorithm::Pbqp),
];

/// The first run pays for memory that a real compilation reuses, so the best of a few counts.
const RUNS: usize = 3;
/// A run that takes this long is not repeated.
const LONG_RUN: Duration = Duration::from_millis(20);

/// `regalloc` is the position of that pass, which `selected` is ready for.
pub(super) fn run(job: &Job, regalloc: usize, selected: &Function, task: &Task) -> Vec<Trial> {
    let trial = |(name, allocator)| Trial {
        allocator: name,
        is_used: allocator == task.allocator,
        figures: figures(job, regalloc, selected, &Task { allocator, ..*task }),
    };
    ALLOCATORS.map(trial).into()
}

fn figures(job: &Job, regalloc: usize, selected: &Function, task: &Task) -> Option<Figures> {
    let (mut passes, mut function) = (Passes::default(), Function::default());
    let mut figures = Figures { time: Duration::MAX, ..Figures::default() };
    for _ in 0..RUNS {
        function.clone_from(selected);
        passes.statistics = Some(Statistics::default());
        let start = Instant::now();
        (PIPELINE[regalloc].run)(&mut passes, &mut function, task).ok()?;
        figures.time = figures.time.min(start.elapsed());
        if figures.time > LONG_RUN {
            break;
        }
    }
    figures.count(&function, task.context.machine, passes.statistics?);
    for index in (regalloc + 1..PIPELINE.len()).filter(|&index| job.runs(index, task.level)) {
        (PIPELINE[index].run)(&mut passes, &mut function, task).ok()?;
    }
    figures.bytes = encoding::with(job, &function, |encoding| encoding.size());
    Some(figures)
}
