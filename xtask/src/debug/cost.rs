//! The time and the memory that `-O0` takes on `-O0 -g` bitcode, against llc-22's.

use crate::Result;
use crate::backend::Backend;
use crate::corpus::PROGRAMS;
use crate::options::Options;
use crate::target::Level;

const LEAST_SPEED: f64 = 8.0;
const MOST_MEMORY: f64 = 0.5;

/// Passes if the geometric means meet the goals.
pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (work, llc, mut rows) = (tempfile::tempdir()?, Backend::llc(), Vec::new());
    let object = work.path().join("out.o");
    println!("| program | llc ms | ms | speed | llc MiB | MiB | memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for program in PROGRAMS.iter().filter(|program| options.selects(program.name)) {
        let input = program.bitcode_with(options.target, Level::O0, &["-g"])?;
        let (mut times, mut sizes) = ([f64::MAX; 2], [f64::MAX; 2]);
        for turn in 0..2 * options.runs {
            let side = turn % 2;
            let finished = [&llc, backend][side].command(Level::O0, 1, &input, &object).run()?;
            times[side] = times[side].min(finished.cpu.as_secs_f64() * 1e3);
            sizes[side] = sizes[side].min(finished.peak_kib as f64 / 1024.0);
        }
        let (speed, memory) = (times[0] / times[1], sizes[1] / sizes[0]);
        println!(
            "| {} | {:.0} | {:.1} | {speed:.1} | {:.0} | {:.1} | {memory:.2} |",
            program.name, times[0], times[1], sizes[0], sizes[1]
        );
        rows.push([speed, memory]);
    }
    if rows.is_empty() {
        return Err("no program matches the filter".into());
    }
    let [speed, memory] = [0, 1]
        .map(|it| (rows.iter().map(|row| row[it].ln()).sum::<f64>() / rows.len() as f64).exp());
    println!("| geometric mean | | | {speed:.1} | | | {memory:.2} |");
    println!("\nThe goals are a speed of {LEAST_SPEED} and {MOST_MEMORY} of the memory.");
    Ok(speed >= LEAST_SPEED && memory <= MOST_MEMORY)
}
