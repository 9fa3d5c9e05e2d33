//! The real programs with `-g`: valid DWARF, the same code as without it, and llc-22's coverage.

use super::build::verify;
use super::{Bench, Test, test};
use crate::backend::Backend;
use crate::corpus::{PROGRAMS, Program};
use crate::options::Options;
use crate::process::Command;
use crate::target::{Level, Linker};
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

pub fn tests(options: &Options) -> Vec<Test> {
    let mut tests = Vec::new();
    for program in PROGRAMS.iter().filter(|program| !options.sample || program.name == "zlib") {
        for level in options.levels() {
            let name = format!("corpus/{}/{level}", program.name);
            tests.push(test(name, move |bench| check(bench, program, level)));
        }
    }
    tests
}

fn check(bench: Bench, program: &Program, level: Level) -> Result {
    let Bench { options: &Options { target, .. }, backend, work } = bench;
    let bitcode = program.bitcode_with(target, level, &["-g"])?;
    let made = fs::metadata(&bitcode)?.modified()?;
    let derived = |suffix: &str, make: &dyn Fn(&Path) -> Result| {
        let name = format!("debug/{}/{}-{level}{suffix}", target.name, program.name);
        cache::entry(&name, made, make)
    };
    let compile = |input: &Path, threads, name: &str| -> Result<PathBuf> {
        let object = work.join(name);
        let warnings = backend.command(level, threads, input, &object).run()?.stderr;
        if warnings.is_empty() { Ok(object) } else { Err(warnings.into()) }
    };
    let object = compile(&bitcode, 1, "debug.o")?;
    verify(&object)?;

    let stripped = derived("-stripped.bc", &|out| {
        Command::new("opt-22").arg("-strip-debug").arg(&bitcode).output(out).run().map(drop)
    })?;
    let image = |object: &PathBuf| -> Result<PathBuf> {
        let executable = object.with_extension("exe");
        let link = target.link(Linker::Lld, &[object], &executable);
        link.args(["-s", "-Wl,--build-id=none"]).run().map(|_| executable)
    };
    same(&image(&object)?, &image(&compile(&stripped, 1, "plain.o")?)?)?;

    let text = derived(".ll", &|out| {
        Command::new("llvm-dis-22").arg(&bitcode).output(out).run().map(drop)
    })?;
    same(&entries(&object)?, &entries(&compile(&text, 1, "from-text.o")?)?)?;
    same(&object, &compile(&bitcode, 3, "three-threads.o")?)?;

    let peer = derived("-llc.json", &|out| {
        let object = out.with_extension("o");
        Backend::llc().command(level, 1, &bitcode, &object).run()?;
        Ok(fs::write(out, statistics(&object)?)?)
    })?;
    let (ours, llc) = (coverage(&statistics(&object)?)?, coverage(&fs::read_to_string(peer)?)?);
    let [variables, bytes] = [0, 1].map(|it| ours[it] / llc[it]);
    println!(
        "{}/{level}: {} variables have a location, {variables:.3} of llc's; \
         they cover {:.1}% of their scopes, {bytes:.3} of llc's",
        program.name,
        ours[0],
        100.0 * ours[1]
    );
    let least = if level == Level::O0 { 1.0 } else { 0.85 };
    if variables.min(bytes) < least {
        return Err(format!("the coverage is less than {least} of llc's").into());
    }
    Ok(())
}

fn same(one: &Path, other: &Path) -> Result {
    if fs::read(one)? != fs::read(other)? {
        return Err(format!("{} differs from {}", one.display(), other.display()).into());
    }
    Ok(())
}

/// A listing of the entries without their addresses and locations. Text may give other code than
/// bitcode does, since its equal constant expressions are not one value.
fn entries(object: &Path) -> Result<PathBuf> {
    const PLACES: [&str; 4] = ["DW_AT_location", "DW_AT_low_pc", "DW_AT_high_pc", "DW_AT_ranges"];
    let listing = object.with_extension("txt");
    let dump = Command::new("llvm-dwarfdump-22").args(["--debug-info", "--diff"]);
    dump.arg(object).output(&listing).run()?;
    let is_kept = |line: &&str| {
        let line = line.trim_start();
        (line.starts_with("DW_TAG") || line.starts_with("DW_AT"))
            && !PLACES.iter().any(|it| line.starts_with(it))
    };
    let all = fs::read_to_string(&listing)?;
    let kept: Vec<_> = all.lines().filter(is_kept).collect();
    if kept.is_empty() {
        return Err(format!("{} has no entries", object.display()).into());
    }
    fs::write(&listing, kept.join("\n"))?;
    Ok(listing)
}

fn statistics(object: &Path) -> Result<String> {
    Ok(Command::new("llvm-dwarfdump-22").arg("--statistics").arg(object).run()?.stdout)
}

/// How many variables have a location, and the part of all variables' scopes that those cover.
fn coverage(statistics: &str) -> Result<[f64; 2]> {
    let figure = |key: &str| {
        let rest = statistics.split_once(&format!("\"{key}\":")).map(|it| it.1);
        let number = rest.and_then(|it| it.split([',', '\n']).next()?.trim().parse::<f64>().ok());
        number.filter(|&it| it > 0.0).ok_or(format!("the statistics have no {key}"))
    };
    let covered = figure("sum_all_variables(#bytes in parent scope covered by DW_AT_location)")?;
    let all = figure("sum_all_variables(#bytes in parent scope)")?;
    Ok([figure("#source variables with location")?, covered / all])
}
