//! The four register allocators at `-O2`, against each other and against `llc-22 -O2`.

use super::{best_costs, code_bytes, print_table, run_time};
use crate::allocators::NAMES;
use crate::backend::Backend;
use crate::corpus::PROGRAMS;
use crate::options::Options;
use crate::target::Level::O2;
use crate::{Result, cache};
use std::fs;

/// The number that starts the line of `-stats` or `-time-passes` which ends with `label`.
fn figure(report: &str, label: &str) -> Result<f64> {
    let line = report.lines().find(|line| line.ends_with(label));
    let number = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
    number.ok_or_else(|| format!("the back end reports no `{label}`").into())
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let work = cache::root().join(format!("work/bench-{}", std::process::id()));
    fs::create_dir_all(&work)?;
    let ours = NAMES.map(|name| backend.with_flags([format!("-regalloc={name}")]));
    let objects = NAMES.map(|name| work.join(format!("{name}.o")));
    let mut tables = NAMES.map(|_| Vec::new());
    let mut functions = NAMES.map(|_| [0.0; 2]);
    for program in PROGRAMS.iter().filter(|program| options.selects(program.name)) {
        let (input, reference) = (program.bitcode(options.target, O2)?, work.join("llc.o"));
        let mut commands = vec![Backend::llc().command(O2, 1, &input, &reference)];
        commands.extend(ours.iter().zip(&objects).map(|(it, to)| it.command(O2, 1, &input, to)));
        let costs = best_costs(&commands, options.runs)?;
        for (index, (backend, object)) in ours.iter().zip(&objects).enumerate() {
            let command = backend.command(O2, 1, &input, object).args(["-stats", "-time-passes"]);
            let (report, whole) = (command.run()?.stderr, costs[1 + index].milliseconds);
            let share = figure(&report, " regalloc")? / figure(&report, "over all threads")?;
            let mut row = vec![
                ("allocation ms", whole * share),
                ("speed", costs[0].milliseconds / whole),
                ("spills", figure(&report, "- spills")?),
                ("reloads", figure(&report, "- reloads")?),
                ("copies", figure(&report, "- copies")?),
                ("code size", code_bytes(object)? / code_bytes(&reference)?),
            ];
            if !options.compile_only {
                row.push(("run time", run_time(options, program, [&reference, object])?));
            }
            tables[index].push((program.name, row));
            functions[index][0] += figure(&report, "another allocator")?;
            functions[index][1] += figure(&report, "- functions")?;
        }
    }
    for ((name, rows), [handed_on, all]) in NAMES.into_iter().zip(tables).zip(functions) {
        println!("\n### {name}, which hands on {handed_on} of {all} functions\n");
        print_table(rows);
    }
    fs::remove_dir_all(work)?;
    Ok(true)
}
