//! Finds the rules that no executed test makes fire.
//!
//! The back end is built with rustc's coverage counters, and the suites that run generated code use
//! that build. Counts add up from one run to the next until the back end changes.

mod rules;

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::target::TARGETS;
use crate::{Result, Task, abi, cache, cases, conventions, loops, matrix, programs, random_ir};
use std::fs;
use std::path::{Path, PathBuf};

const EXCEPTIONS: &str = "xtask/src/coverage/exceptions.txt";

const SUITES: [Task; 8] = [
    cases::run,
    programs::run,
    matrix::run,
    matrix::run_calls,
    loops::check,
    random_ir::run,
    conventions::run,
    abi::run,
];

pub fn run(options: &Options) -> Result<bool> {
    let directory = cache::root().join("coverage");
    let program = build(&directory)?;
    let built = fs::metadata(&program)?.modified()?;
    let counts = cache::entry("coverage/counts", built, |counts| Ok(fs::create_dir(counts)?))?;
    let script = cache::entry("coverage/lanewright", built, |script| {
        let pattern = format!("{}/%2m", counts.display());
        Backend::with_variable(&program, "LLVM_PROFILE_FILE", &pattern, script).map(drop)
    })?;

    let (backend, mut passed) = (Backend::find(Some(&script))?, true);
    for target in TARGETS.iter().filter(|_| !options.prepare) {
        println!("== {}", target.name);
        for suite in SUITES {
            passed &= suite(&Options { target, resume: true, ..options.clone() }, &backend)?;
        }
    }
    Ok(report(&program, &counts, &directory)? && passed)
}

fn build(directory: &Path) -> Result<PathBuf> {
    // With a target named, build scripts get no counters.
    let triple = "x86_64-unknown-linux-gnu";
    let status = std::process::Command::new("cargo")
        .args(["build", "--bin", "lanewright", "--target", triple, "--target-dir"])
        .arg(directory.join("build"))
        .env("RUSTFLAGS", "-Cinstrument-coverage -Cdebuginfo=0")
        .current_dir(cache::repository())
        .status()?;
    let program = directory.join(format!("build/{triple}/debug/lanewright"));
    if status.success() { Ok(program) } else { Err("cannot build lanewright".into()) }
}

/// Says whether every rule has fired or is listed as an exception.
fn report(program: &Path, counts: &Path, directory: &Path) -> Result<bool> {
    let (merged, lines) = (directory.join("counts.profdata"), directory.join("lines.info"));
    Command::new("llvm-profdata-22").arg("merge").arg(counts).output(&merged).run()?;
    let export = Command::new("llvm-cov-22").args(["export", "-format=lcov", "-skip-functions"]);
    let export = export.arg("-instr-profile").arg(&merged).arg(program);
    export.under(Command::new("sh").args(["-c", "exec \"$@\" > \"$0\""]).arg(&lines)).run()?;

    let rules = rules::find(&fs::read_to_string(lines)?)?;
    let exceptions = fs::read_to_string(cache::repository().join(EXCEPTIONS))?;
    let idle = rules.iter().filter(|(_, has_fired)| !**has_fired).map(|(name, _)| name);
    let (listed, missed): (Vec<_>, Vec<_>) =
        idle.partition(|name| exceptions.lines().any(|line| line == *name));
    missed.iter().for_each(|name| println!("never fires: {name}"));
    let (all, listed, missed) = (rules.len(), listed.len(), missed.len());
    println!(
        "{} of {all} rules fire, {listed} are exceptions, {missed} are missed",
        all - listed - missed
    );
    Ok(missed == 0)
}
