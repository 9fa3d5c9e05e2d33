//! Holds the instructions that the back end executes on fixed inputs to a recorded budget.
//!
//! callgrind counts the same on every run, however busy the machine is, so CI can notice a loss of
//! speed that no timing would show.

use crate::backend::Backend;
use crate::corpus::PROGRAMS;
use crate::options::Options;
use crate::process::Command;
use crate::target::{Level, TARGETS, Target};
use crate::{Result, cache, suite};
use std::fs;
use std::path::PathBuf;

const RECORD: &str = "xtask/src/bench/budget.txt";

/// Releases of rustc, clang and the C library move a count by less than this.
const TOLERANCE: f64 = 0.05;

#[derive(Clone, Copy)]
enum Input {
    Empty,
    Bitcode(Level),
    Text,
    Debug,
}

struct Job {
    name: String,
    target: &'static Target,
    input: Input,
    level: Level,
}

fn jobs() -> Vec<Job> {
    let job = |target: &'static Target, what: &str, input, level| Job {
        name: format!("{}/{what}/{level}", target.name),
        target,
        input,
        level,
    };
    let mut jobs = vec![
        job(&TARGETS[0], "empty", Input::Empty, Level::O0),
        job(&TARGETS[0], "text", Input::Text, Level::O0),
        job(&TARGETS[0], "debug", Input::Debug, Level::O0),
        job(&TARGETS[0], "bitcode", Input::Bitcode(Level::O2), Level::O1),
    ];
    for target in TARGETS {
        jobs.extend(Level::ALL.map(|level| job(target, "bitcode", Input::Bitcode(level), level)));
    }
    jobs
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (path, jobs) = (cache::repository().join(RECORD), jobs());
    println!("budget: {} inputs", jobs.len());
    let counts = suite::in_parallel(&jobs, options.jobs, |job| job.count(backend));
    let counts = counts.into_iter().collect::<Result<Vec<_>>>()?;
    if options.record {
        let lines = jobs.iter().zip(counts).map(|(job, count)| format!("{} {count}\n", job.name));
        fs::write(path, lines.collect::<String>())?;
        return Ok(true);
    }
    let (recorded, mut passed) = (fs::read_to_string(path)?, true);
    for (job, count) in jobs.iter().zip(counts) {
        let budget = recorded.lines().find_map(|line| line.strip_prefix(&job.name));
        let budget: f64 = budget.ok_or(format!("{RECORD} lacks {}", job.name))?.trim().parse()?;
        let ratio = count as f64 / budget;
        let is_kept = ratio <= 1.0 + TOLERANCE;
        println!("{}{}: {ratio:.3} of its budget", if is_kept { "" } else { "FAIL " }, job.name);
        passed &= is_kept;
    }
    if !passed {
        println!("If the cost is meant, run `cargo xtask budget --record` and commit {RECORD}.");
    }
    Ok(passed)
}

impl Job {
    fn module(&self) -> Result<PathBuf> {
        let zlib = PROGRAMS.iter().find(|it| it.name == "zlib").expect("zlib is in the corpus");
        match self.input {
            Input::Empty => Ok("/dev/null".into()),
            Input::Bitcode(level) => zlib.bitcode(self.target, level),
            Input::Text => zlib.text(self.target, Level::O0),
            Input::Debug => zlib.bitcode_with(self.target, Level::O0, &["-g"]),
        }
    }

    fn count(&self, backend: &Backend) -> Result<u64> {
        let work = tempfile::tempdir()?;
        let compile = backend.command(self.level, 1, &self.module()?, &work.path().join("out.o"));
        // The loader's work grows with the environment, which differs between machines.
        let callgrind = Command::new("env").args(["-i", "/usr/bin/valgrind", "--tool=callgrind"]);
        compile
            .under(callgrind.arg("--callgrind-out-file=profile"))
            .directory(work.path())
            .run()?;
        let profile = fs::read_to_string(work.path().join("profile"))?;
        let total = profile.lines().find_map(|line| line.strip_prefix("summary: "));
        Ok(total.ok_or("callgrind has written no total")?.parse()?)
    }
}
