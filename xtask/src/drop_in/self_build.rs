//! Lanewright builds itself, and that build writes the same bytes for the corpus as the usual one.

use super::ONE_TARGET;
use crate::backend::Backend;
use crate::corpus::PROGRAMS;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, TARGETS};
use crate::{Result, cache};
use std::fs;

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let directory = cache::root().join("self-build");
    let finished = Command::new(&backend.path)
        .args(["cargo", "build", "--release", "--quiet", "--bin", "lanewright", "--target-dir"])
        .arg(&directory)
        .args(ONE_TARGET.iter().filter(|_| options.sample))
        .directory(cache::repository())
        .cpu_seconds(3000)
        .run()?;
    println!("built in {:.0} s of CPU time", finished.cpu.as_secs_f64());
    let second = Backend::find(Some(&directory.join("lanewright/release/lanewright")))?;
    let second = second.with_flags(backend.flags.clone());

    let mut tests = Vec::new();
    for target in TARGETS.iter().filter(|target| target.is_host() || !options.sample) {
        for program in PROGRAMS {
            for level in options.levels() {
                let name = format!("{}/{level}/{}", program.name, target.name);
                tests.push((name, (program, target, level)));
            }
        }
    }
    let task = if options.sample { "self-build --sample" } else { "self-build" };
    Suite { task: task.into(), options, backend }.run(tests, |&(program, target, ir), work| {
        let input = program.bitcode(target, ir)?;
        for (level, extension) in [(Level::O0, "o"), (Level::O2, "o"), (ir, "s")] {
            let [usual, own] = ["usual", "own"].map(|it| work.join(it).with_extension(extension));
            backend.command(level, 1, &input, &usual).run()?;
            second.command(level, 2, &input, &own).run()?;
            if fs::read(&usual)? != fs::read(&own)? {
                return Err(format!("{} differs from {}", own.display(), usual.display()).into());
            }
        }
        Ok(Verdict::Passed)
    })
}
