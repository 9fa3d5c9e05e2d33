//! The tools other than gdb that turn addresses into lines.

use super::build::Recipe;
use super::script::{matches, with_line_numbers};
use super::{Bench, Test, fixtures, test};
use crate::Result;
use crate::options::Options;
use crate::process::Command;
use std::fs;
use std::path::Path;

pub fn tests(options: &Options) -> Vec<Test> {
    type Check = fn(Bench, Recipe) -> Result;
    // valgrind 3.19 has only a part of DWARF 5.
    let versions: &[u8] = if options.sample { &[5] } else { &[4, 5] };
    let mut tools: Vec<(&str, Check, &[u8])> =
        vec![("addr2line", addr2line, versions), ("panic", panic, versions)];
    tools.extend(options.target.is_host().then_some(("valgrind", valgrind as Check, &[4][..])));
    let mut tests = Vec::new();
    for (tool, check, versions) in tools {
        for level in options.levels() {
            for &dwarf in versions {
                let name = format!("{tool}/{level}/dwarf{dwarf}");
                tests.push(test(name, move |bench| check(bench, Recipe::new(level, dwarf))));
            }
        }
    }
    tests
}

fn expect(source: &Path, pattern: &str, printed: &str) -> Result {
    let pattern = with_line_numbers(pattern, &fs::read_to_string(source)?);
    if matches(&pattern, printed) {
        return Ok(());
    }
    Err(format!("expected {pattern}\n{printed}").into())
}

/// The program prints the address of a call that is inlined twice over.
fn addr2line(bench: Bench, recipe: Recipe) -> Result {
    let (target, source) = (bench.options.target, fixtures().join("overrun.c"));
    let executable = recipe.build(bench, &source)?;
    let address = target.execute(&executable).run()?.stdout;
    let gnu = format!("{}-addr2line", target.triple.replace("armv7", "arm"));
    for tool in [&gnu, "llvm-addr2line-22"] {
        let found = Command::new(tool).arg("-fie").arg(&executable).arg(address.trim()).run()?;
        let pattern = "inner ... overrun.c:@report ... outer ... overrun.c:@inner ... \
                       main ... overrun.c:@outer";
        expect(&source, pattern, &found.stdout)?;
    }
    Ok(())
}

fn valgrind(bench: Bench, recipe: Recipe) -> Result {
    let source = fixtures().join("overrun.c");
    let report = Command::new("valgrind").arg("-q").arg(recipe.build(bench, &source)?).run()?;
    if report.stderr.contains("debug info") {
        return Err(report.stderr.into());
    }
    let pattern = "Invalid read of size 4 ... inner (overrun.c:@read) ... \
                   outer (overrun.c:@inner) ... main (overrun.c:@outer) ... \
                   malloc ... main (overrun.c:@allocation)";
    expect(&source, pattern, &report.stderr)
}

fn panic(bench: Bench, recipe: Recipe) -> Result {
    let source = fixtures().join("panic.rs");
    let finished = bench.options.target.execute(&recipe.build(bench, &source)?).attempt()?;
    let pattern = "stack backtrace: ... pick ... panic.rs:@index:5 ... \
                   middle ... panic.rs:@pick:5 ... main ... panic.rs:@middle:20";
    expect(&source, pattern, &finished.stderr)
}
