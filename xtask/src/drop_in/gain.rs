//! What a whole build gains: its CPU time with the usual compiler and with the command in its place.

use crate::backend::Backend;
use crate::corpus::{PROGRAMS, Program};
use crate::languages::rust;
use crate::options::Options;
use crate::process::Command;
use crate::target::Level;
use crate::{Result, cache};
use std::fs;
use std::path::Path;

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let work = cache::root().join(format!("work/bench-builds-{}", std::process::id()));
    fs::create_dir_all(&work)?;
    println!("| build | usual, s | Lanewright, s | time |\n|---|--:|--:|--:|");
    let row = |name: String, measure: &dyn Fn() -> Result<[f64; 2]>| -> Result {
        let mut best = [f64::MAX; 2];
        for _ in 0..options.runs {
            let seconds = measure()?;
            best = [0, 1].map(|side| best[side].min(seconds[side]));
        }
        println!("| {name} | {:.1} | {:.1} | {:.2} |", best[0], best[1], best[1] / best[0]);
        Ok(())
    };
    for level in options.levels() {
        let flags: &[&str] = if level == Level::O0 { &["-O0", "-g"] } else { &["-O2"] };
        for program in PROGRAMS.iter().filter(|program| options.selects(program.name)) {
            let name = format!("{}, `{}`", program.name, flags.join(" "));
            row(name, &|| c_build(backend, program, flags, &work))?;
        }
        if options.selects(rust::REGEX.0) {
            let name = format!("{}, cargo's `{}`", rust::REGEX.0, rust::profile(level));
            row(name, &|| cargo_build(backend, level, &work))?;
        }
    }
    fs::remove_dir_all(work)?;
    Ok(true)
}

/// The two compilers take turns on each file, so that a machine's drift hits both.
fn c_build(backend: &Backend, program: &Program, flags: &[&str], work: &Path) -> Result<[f64; 2]> {
    let root = program.fetch()?;
    let compilers = [Command::new("clang-22"), Command::new(&backend.path).arg("cc")];
    let (mut seconds, mut links) = ([0.0; 2], compilers.clone());
    for (number, source) in program.sources(&root)?.iter().enumerate() {
        for (side, compiler) in compilers.iter().enumerate() {
            let object = work.join(format!("{side}-{number}.o"));
            let compile = program.configure(compiler.clone(), &root).args(flags).arg("-c");
            seconds[side] += compile.arg(source).output(&object).run()?.cpu.as_secs_f64();
            links[side] = links[side].clone().arg(object);
        }
    }
    for (side, link) in links.into_iter().enumerate() {
        seconds[side] += link.arg("-lm").output(&work.join("program")).run()?.cpu.as_secs_f64();
    }
    Ok(seconds)
}

/// A clean build of the library and its dependencies.
fn cargo_build(backend: &Backend, level: Level, work: &Path) -> Result<[f64; 2]> {
    let project = rust::project(rust::REGEX, work)?;
    Command::new("cargo").args(["fetch", "--quiet"]).directory(&project).run()?;
    let time = |cargo: Command| -> Result<f64> {
        let build = ["build", "--quiet", "--target-dir=target", "--profile", rust::profile(level)];
        // regex's own manifest optimises its debug builds, and gives its release builds debug tables.
        let usual = ["--config=profile.dev.opt-level=0", "--config=profile.release.debug=false"];
        Ok(cargo.args(build).args(usual).directory(&project).run()?.cpu.as_secs_f64())
    };
    let seconds = [time(Command::new("cargo"))?, time(Command::new(&backend.path).arg("cargo"))?];
    fs::remove_dir_all(&project)?;
    Ok(seconds)
}
