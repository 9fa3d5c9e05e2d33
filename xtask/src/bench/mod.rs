//! Measures the back end at `-O0` against llc-22, and against tpde-llc if that is installed.
//!
//! Timings on a shared machine drift, so contenders take turns and only ratios from one run mean
//! anything.

pub mod allocators;
pub mod budget;
mod chart;
pub mod code;
mod steps;

use crate::backend::Backend;
use crate::corpus::{PROGRAMS, Program};
use crate::options::Options;
use crate::process::{self, Command};
use crate::target::{Level, Linker};
use crate::{Result, cache, languages, suite};
use std::fs;
use std::path::{Path, PathBuf};

const TPDE: &str = "tpde-llc";

/// Start-up is so short that it takes this many times more runs to measure.
const EMPTY_MODULE_RUNS: usize = 10;

const RUST: &str = "regex-syntax";

type Module = (&'static str, PathBuf, Option<&'static Program>);

/// Figures with their labels.
type Row = Vec<(&'static str, f64)>;

enum Contender<'a> {
    LikeLlc(&'a Backend),
    Tpde,
}

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    mebibytes: f64,
}

/// One compiler on one module.
struct Build {
    object: PathBuf,
    cost: Cost,
}

struct Bench<'a> {
    options: &'a Options,
    backend: &'a Backend,
    /// llc, which every ratio is against, then the back end, then any other peer.
    contenders: Vec<Contender<'a>>,
    work: &'a Path,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let llc = Backend::llc();
    let mut contenders = vec![Contender::LikeLlc(&llc), Contender::LikeLlc(backend)];
    contenders.extend(process::is_on_path(TPDE).then_some(Contender::Tpde));
    let work = cache::root().join(format!("work/bench-{}", std::process::id()));
    fs::create_dir_all(&work)?;

    let bench = Bench { options, backend, contenders, work: &work };
    println!("Speed is llc-22's time over the contender's. Other ratios are over llc-22's figure.");
    for level in options.levels() {
        bench.programs(level)?;
    }
    bench.empty_module()?;
    fs::remove_dir_all(work)?;
    Ok(true)
}

impl Contender<'_> {
    fn name(&self) -> String {
        match self {
            Self::LikeLlc(backend) => cache::stem(&backend.path),
            Self::Tpde => TPDE.into(),
        }
    }

    fn command(&self, input: &Path, object: &Path) -> Command {
        match self {
            Self::LikeLlc(backend) => backend.command(Level::O0, 1, input, object),
            Self::Tpde => Command::new(TPDE).arg(input).output(object),
        }
    }
}

impl Bench<'_> {
    /// Each module that is selected, with the program to run if it is a whole one of the corpus.
    fn modules(&self, level: Level) -> Result<Vec<Module>> {
        let (options, mut modules) = (self.options, Vec::new());
        for program in PROGRAMS.iter().filter(|program| options.selects(program.name)) {
            modules.push((program.name, program.bitcode(options.target, level)?, Some(program)));
        }
        let cxx = &languages::PROGRAMS[0];
        if options.selects(cxx.name) {
            modules.push((cxx.name, cxx.module(options.target, level)?, None));
        }
        if options.selects(RUST) && options.target.is_host() {
            modules.push((RUST, languages::rust::module(level)?, None));
        }
        if modules.is_empty() { Err("no program matches the filter".into()) } else { Ok(modules) }
    }

    fn programs(&self, level: Level) -> Result {
        let mut tables = vec![Vec::new(); self.contenders.len()];
        for (name, input, program) in self.modules(level)? {
            let builds = self.compile(&input, self.options.runs)?;
            let llc = builds[0].as_ref().expect("only a peer may fail");
            for (index, build) in builds.iter().enumerate().skip(1) {
                let Some(build) = build else { continue };
                let mut row = vec![
                    ("llc ms", llc.cost.milliseconds),
                    ("ms", build.cost.milliseconds),
                    ("speed", llc.cost.milliseconds / build.cost.milliseconds),
                    ("MiB", build.cost.mebibytes),
                    ("memory", build.cost.mebibytes / llc.cost.mebibytes),
                    ("code size", code_bytes(&build.object)? / code_bytes(&llc.object)?),
                ];
                if !self.options.compile_only {
                    let objects = [&llc.object, &build.object];
                    let ratio = program.map(|program| run_time(self.options, program, objects));
                    row.push(("run time", ratio.transpose()?.unwrap_or(f64::NAN)));
                }
                if index == 1 && !self.backend.is_llc() {
                    row.extend(self.own_figures(&input, llc.cost, build.cost)?);
                }
                tables[index].push((name, row));
            }
        }
        for (contender, rows) in self.contenders.iter().zip(tables).skip(1) {
            println!("\n### {} -O0 on -{level} bitcode\n", contender.name());
            print_table(rows);
        }
        Ok(())
    }

    fn empty_module(&self) -> Result {
        let (source, input) = (self.work.join("empty.c"), self.work.join("empty.bc"));
        fs::write(&source, "")?;
        self.options.target.clang(Level::O0).arg(source).output(&input).run()?;
        let builds = self.compile(&input, self.options.runs * EMPTY_MODULE_RUNS)?;
        let llc = builds[0].as_ref().expect("only a peer may fail").cost.milliseconds;
        println!("\n### An empty module\n\n| compiler | ms | time |\n|---|--:|--:|");
        for (contender, build) in self.contenders.iter().zip(builds) {
            if let Some(Build { cost: Cost { milliseconds, .. }, .. }) = build {
                println!(
                    "| {} | {milliseconds:.2} | {:.2} |",
                    contender.name(),
                    milliseconds / llc
                );
            }
        }
        Ok(())
    }

    /// Each contender's build, or `None` for a peer that refuses the module.
    fn compile(&self, input: &Path, runs: usize) -> Result<Vec<Option<Build>>> {
        let object = |index: usize| self.work.join(format!("{index}.o"));
        let (mut indices, mut commands) = (Vec::new(), Vec::new());
        for (index, contender) in self.contenders.iter().enumerate() {
            let command = contender.command(input, &object(index));
            if matches!(contender, Contender::Tpde) && command.run().is_err() {
                println!("\n{TPDE} cannot compile {}.", cache::stem(input));
                continue;
            }
            indices.push(index);
            commands.push(command);
        }
        let mut builds: Vec<_> = self.contenders.iter().map(|_| None).collect();
        for (index, cost) in indices.into_iter().zip(best_costs(&commands, runs)?) {
            builds[index] = Some(Build { object: object(index), cost });
        }
        Ok(builds)
    }

    /// The figures that no peer has. Only the host gets the slow ones.
    fn own_figures(&self, input: &Path, llc: Cost, own: Cost) -> Result<Row> {
        let (object, runs) = (self.work.join("own.o"), self.options.runs);
        let command = |threads| self.backend.command(Level::O0, threads, input, &object);
        let steps = steps::measure(command(1), runs)?;
        // Starting, writing and exiting are in no step.
        let whole = own.milliseconds.max(steps.total);
        let mut row = vec![("without reading", llc.milliseconds / (whole - steps.reading))];
        if self.options.target.is_host() {
            let text = self.work.join("text.ll");
            Command::new("llvm-dis-22").arg(input).output(&text).run()?;
            let from_text = [&Backend::llc(), self.backend]
                .map(|backend| backend.command(Level::O0, 1, &text, &object));
            row.push(("from text", speed_up(&from_text, runs)?));
            row.push(("-j2 over -j1", speed_up(&[1, 2].map(command), runs)?));
            row.push(("serial share", 1.0 - steps.parallel / whole));
        }
        Ok(row)
    }
}

/// The first command's time over the second's.
fn speed_up(commands: &[Command; 2], runs: usize) -> Result<f64> {
    let costs = best_costs(commands, runs)?;
    Ok(costs[0].milliseconds / costs[1].milliseconds)
}

fn run_time(options: &Options, program: &Program, objects: [&PathBuf; 2]) -> Result<f64> {
    let (target, core) = (options.target, process::current_core());
    let mut workloads = Vec::new();
    for object in objects {
        let executable = object.with_extension("exe");
        target.link(Linker::Lld, &[object], &executable).run()?;
        workloads.push(program.workload(target, &executable).pinned_to(core));
    }
    median_ratio(&workloads, options.runs, |printed| program.check_output(target, printed))
}

/// The median ratio of the second command's CPU time to the first's. Both are to run on one core,
/// and do so at once, so that whatever slows one slows the other.
fn median_ratio(commands: &[Command], runs: usize, check: impl Fn(&str) -> Result) -> Result<f64> {
    let mut ratios = Vec::new();
    for _ in 0..runs {
        let mut seconds = Vec::new();
        for finished in suite::in_parallel(commands, 2, Command::run) {
            let finished = finished?;
            check(&finished.stdout)?;
            seconds.push(finished.cpu.as_secs_f64());
        }
        ratios.push(seconds[1] / seconds[0]);
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}

/// The least time and memory of each command, over `runs` turns each.
fn best_costs(commands: &[Command], runs: usize) -> Result<Vec<Cost>> {
    let mut costs = vec![Cost { milliseconds: f64::MAX, mebibytes: f64::MAX }; commands.len()];
    for _ in 0..runs {
        for (command, cost) in commands.iter().zip(&mut costs) {
            let finished = command.run()?;
            cost.milliseconds = cost.milliseconds.min(finished.elapsed.as_secs_f64() * 1e3);
            cost.mebibytes = cost.mebibytes.min(finished.peak_kib as f64 / 1024.0);
        }
    }
    Ok(costs)
}

fn code_bytes(object: &Path) -> Result<f64> {
    let listing = Command::new("llvm-size-22").arg("-A").arg(object).run()?.stdout;
    let code = listing.lines().filter(|line| line.starts_with(".text"));
    Ok(code.filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok()).sum())
}

/// Prints rows of labelled figures as Markdown, and their geometric mean, which it returns. NaN
/// leaves a cell empty.
fn print_table(mut rows: Vec<(&str, Row)>) -> Row {
    let Some((_, mut mean)) = rows.first().cloned() else { return Row::new() };
    for (column, (_, figure)) in mean.iter_mut().enumerate() {
        let logarithms = rows.iter().map(|(_, row)| row[column].1.ln()).filter(|it| !it.is_nan());
        *figure = (logarithms.clone().sum::<f64>() / logarithms.count() as f64).exp();
    }
    let labels: Vec<_> = mean.iter().map(|&(label, _)| label).collect();
    println!("| program | {} |\n|---|{}", labels.join(" | "), "--:|".repeat(labels.len()));
    rows.push(("geometric mean", mean.clone()));
    for (name, row) in rows {
        let cell = |&(_, figure): &(_, f64)| {
            let decimals = if figure < 100.0 { 2 } else { 0 };
            if figure.is_nan() { String::new() } else { format!("{figure:.decimals$}") }
        };
        println!("| {name} | {} |", row.iter().map(cell).collect::<Vec<_>>().join(" | "));
    }
    mean
}
