//! Checks that ten times the input does not cost much more than ten times the time and the memory.
//!
//! With `--flag -regalloc=NAME` it does so for one allocator.

use crate::backend::Backend;
use crate::options::Options;
use crate::shapes::SHAPES;
use crate::suite::{Suite, Verdict};
use crate::target::Level;
use crate::{Result, process};
use std::fs;

const MOST_TIME: f64 = 15.0;
const MOST_MEMORY: f64 = 12.0;

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let levels = options.level.map_or(Level::EVERY.into(), |level| vec![level]);
    let tests = SHAPES.iter().flat_map(|shape| {
        levels.iter().map(move |&level| (format!("{}/{level}", shape.name), (shape, level)))
    });
    // A test beside another would share its caches, and count that one's input as its own memory.
    let options = &Options { jobs: 1, ..options.clone() };
    Suite { task: "growth".into(), options, backend }.run(
        tests.collect(),
        |&(shape, level), work| {
            let inputs = [1, 10].map(|factor| (factor, work.join(format!("{factor}.ll"))));
            for (factor, input) in &inputs {
                fs::write(input, (shape.module)(factor * shape.usual))?;
            }
            // A child's peak starts at this process's, which the text of the inputs has raised.
            process::forget_peak_memory()?;
            let (mut seconds, mut kib, mut ratios) = ([f64::MAX; 2], [0.0; 2], [0.0; 2]);
            // Noise only adds time, so more runs are needed only to clear a suspicion.
            for _ in 0..options.runs {
                for (size, (_, input)) in inputs.iter().enumerate() {
                    let command = backend.command(level, 1, input, &work.join("out.o"));
                    let finished =
                        command.arg(format!("-mtriple={}", options.target.triple)).run()?;
                    seconds[size] = seconds[size].min(finished.cpu.as_secs_f64());
                    kib[size] = finished.peak_kib as f64;
                }
                ratios = [seconds, kib].map(|[small, large]| large / small);
                if ratios[0] <= MOST_TIME {
                    break;
                }
            }
            let [time, memory] = ratios;
            let figures = format!(
                "{time:.1} times the time ({:.2} s), {memory:.1} times the memory",
                seconds[1]
            );
            if time > MOST_TIME || memory > MOST_MEMORY {
                return Err(figures.into());
            }
            println!("{}/{level}: {figures}", shape.name);
            Ok(Verdict::Passed)
        },
    )
}
