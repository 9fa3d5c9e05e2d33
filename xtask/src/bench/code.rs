//! The code that optimisation gives, and the time that it takes, against `llc-22 -O2`.
//!
//! The host's code is timed. That of other targets is measured in the instructions that it executes.

use super::{Row, best_costs, chart, code_bytes, median_ratio, print_table};
use crate::backend::Backend;
use crate::options::Options;
use crate::process::{self, Command};
use crate::target::Level::{self, O0, O1, O2};
use crate::workloads::{self, Workload};
use crate::{Result, cache};
use std::fs;
use std::path::Path;

/// A compiler at a level, and its name in tables and in the chart.
type Contender<'a> = (&'a str, &'a Backend, Level);

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (work, llc) =
        (cache::root().join(format!("work/bench-{}", std::process::id())), Backend::llc());
    fs::create_dir_all(&work)?;
    let mut workloads = workloads::all(options.target)?;
    workloads.retain(|workload| options.selects(&workload.name()));
    let all: [Contender; 5] = [
        ("llc -O2", &llc, O2),
        ("lanewright -O2", backend, O2),
        ("lanewright -O1", backend, O1),
        ("lanewright -O0", backend, O0),
        ("llc -O0", &llc, O0),
    ];
    let is_whole = options.target.is_host() && options.level.is_none();
    if options.level != Some(O0) {
        let contenders = if is_whole { &all[..] } else { &all[..2] };
        let means = compare(options, contenders, &workloads, O2, &work)?;
        if is_whole && options.filters.is_empty() && !options.compile_only {
            let figure =
                |row: &Row, label| row.iter().find(|it| it.0 == label).map_or(1.0, |it| it.1);
            let rows = std::iter::once(Row::new()).chain(means);
            let points = all
                .iter()
                .zip(rows)
                .map(|(it, row)| (it.0, 1.0 / figure(&row, "speed"), figure(&row, "run time")));
            fs::write(
                cache::repository().join("docs/speed.svg"),
                chart::draw(&points.collect::<Vec<_>>()),
            )?;
        }
    }
    if is_whole || options.level == Some(O0) {
        workloads.retain(Workload::is_c);
        compare(options, &all[..2], &workloads, O0, &work)?;
    }
    fs::remove_dir_all(work)?;
    Ok(true)
}

/// Prints a table for each contender but the first, and returns their means.
fn compare(
    options: &Options,
    contenders: &[Contender],
    workloads: &[Workload],
    input: Level,
    work: &Path,
) -> Result<Vec<Row>> {
    let objects: Vec<_> =
        (0..contenders.len()).map(|index| work.join(format!("{index}.o"))).collect();
    let mut tables = vec![Vec::new(); contenders.len() - 1];
    let names: Vec<String> = workloads.iter().map(Workload::name).collect();
    for (workload, name) in workloads.iter().zip(&names) {
        let module = workload.module(options.target, input)?;
        let commands = contenders
            .iter()
            .zip(&objects)
            .map(|(it, object)| it.1.command(it.2, 1, &module, object));
        let costs = best_costs(&commands.collect::<Vec<_>>(), options.runs)?;
        for (index, table) in (1..).zip(&mut tables) {
            let mut row = vec![
                ("speed", costs[0].milliseconds / costs[index].milliseconds),
                ("code size", code_bytes(&objects[index])? / code_bytes(&objects[0])?),
            ];
            if !options.compile_only {
                row.push(work_done(options, workload, [&objects[0], &objects[index]])?);
            }
            table.push((&name[..], row));
        }
    }
    let input = if input == O0 { "unoptimised" } else { "-O2" };
    let print = |((name, ..), rows): (&Contender, _)| {
        println!("\n### {name} on {input} bitcode, against {}\n", contenders[0].0);
        print_table(rows)
    };
    Ok(contenders[1..].iter().zip(tables).map(print).collect())
}

/// What running the second object costs, over the first.
fn work_done(
    options: &Options,
    workload: &Workload,
    objects: [&Path; 2],
) -> Result<(&'static str, f64)> {
    let target = options.target;
    let executables = [workloads::link(target, objects[0])?, workloads::link(target, objects[1])?];
    let check = |printed: &str| workload.check_output(target, printed);
    if target.is_host() {
        let core = process::current_core();
        let commands = executables.map(|it| workload.command(target, &it).pinned_to(core));
        return Ok(("run time", median_ratio(&commands, options.runs, check)?));
    }
    let source = cache::repository().join("xtask/src/bench/count_instructions.c");
    let plugin = cache::entry("tools/count.so", fs::read(&source)?, |plugin| {
        Command::new("cc")
            .args(["-O2", "-shared", "-fPIC"])
            .arg(&source)
            .output(plugin)
            .run()
            .map(drop)
    })?;
    let count = |executable: &Path| -> Result<f64> {
        // Only the system's qemu takes plugins.
        let qemu = Command::new(target.emulator[0]).arg("-plugin").arg(&plugin).arg(executable);
        let finished = qemu.args(workload.arguments()).cpu_seconds(300).run()?;
        check(&finished.stdout)?;
        Ok(finished.stderr.split_whitespace().next_back().unwrap_or_default().parse()?)
    };
    Ok(("instructions", count(&executables[1])? / count(&executables[0])?))
}
