//! Reads and verifies each file named on the command line, and prints how long that takes.
//!
//! `cargo run --release -p lanewright-reader --example read_speed -- FILE...`

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use lanewright_reader::{Options, ReadError, read};

/// The fastest of this many runs is reported.
const RUNS: usize = 15;

/// The time for the module, the time for the bodies, and the number of instructions.
fn measure(input: &[u8], verify: bool) -> Result<(Duration, Duration, usize), ReadError> {
    let (mut module_time, mut body_time, mut count) = (Duration::MAX, Duration::MAX, 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        let program = read(input, Options { verify, ..Options::default() })?;
        module_time = module_time.min(start.elapsed());
        let (start, mut reader) = (Instant::now(), program.body_reader());
        count = 0;
        for function in program.module().definitions() {
            count += reader.read(function)?.insts.len();
        }
        body_time = body_time.min(start.elapsed());
    }
    Ok((module_time, body_time, count))
}

fn report(path: &str) -> Result<(), Box<dyn Error>> {
    let input = std::fs::read(path)?;
    let (_, unverified, _) = measure(&input, false)?;
    let (module, bodies, count) = measure(&input, true)?;
    let each = |time: Duration| time.as_nanos() as f64 / count.max(1) as f64;
    println!(
        "{path}: {count} instructions; ns each: module {:.1}, bodies {:.1} ({:.1} unverified)",
        each(module),
        each(bodies),
        each(unverified),
    );
    Ok(())
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        if let Err(error) = report(&path) {
            eprintln!("{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
