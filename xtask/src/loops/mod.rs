//! The loops in `tests/loops`, as clang vectorises them: checks their results against gcc's
//! build, and compares their instructions with llc's.

mod count;
mod executed;
mod timed;

use crate::backend::Backend;
use crate::options::Options;
use crate::suite::{Suite, Verdict, in_parallel};
use crate::target::{FeatureLevel, Level, Target};
use crate::{Result, cache, cases};
use count::Count;
use std::fs;
use std::path::{Path, PathBuf};

/// What is compared with llc's.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Bodies,
    Settings,
    Executed,
    Time,
}

impl Measure {
    fn of(options: &Options) -> Self {
        match (options.timed, options.executed) {
            (true, _) => Self::Time,
            (_, true) => Self::Executed,
            _ => options.target.loop_measure,
        }
    }

    fn heading_and_goal(self) -> (&'static str, f64) {
        match self {
            Self::Bodies => (
                "Vector instructions in loop bodies, ours / llc-22's; in brackets, with scalar ones.",
                1.15,
            ),
            Self::Settings => {
                ("Instructions that set vl, ours / llc-22's; in brackets, all instructions.", 1.1)
            }
            Self::Executed => ("Executed instructions, ours / llc-22's.", 1.05),
            Self::Time => ("Nanoseconds for sixteen calls, ours / llc-22's.", 1.05),
        }
    }
}

struct Loop {
    name: String,
    path: PathBuf,
    source: String,
}

fn directory() -> PathBuf {
    cache::repository().join("tests/loops")
}

fn loops() -> Result<Vec<Loop>> {
    let paths = cache::files_in(&directory(), &["c"])?.into_iter();
    let read = |path: PathBuf| {
        Ok(Loop { name: cache::stem(&path), source: fs::read_to_string(&path)?, path })
    };
    paths.filter(|path| !path.ends_with("driver.c")).map(read).collect()
}

impl Loop {
    fn test_name(&self, level: Level, features: &FeatureLevel) -> String {
        format!("{}/{level}/{}", self.name, features.name)
    }

    fn recipe(&self) -> Result<[String; 3]> {
        let read = |name| fs::read_to_string(directory().join(name));
        Ok([self.source.clone(), read("loop.h")?, read("driver.c")?])
    }

    fn ir(&self, target: &Target, features: &FeatureLevel) -> Result<PathBuf> {
        let flags = cases::header(&self.source, "flags:").unwrap_or_default();
        let clang = target.clang(Level::O2).args(["-S", "-fno-discard-value-names"]);
        let clang = clang.args(features.clang_flags).args(flags);
        let name = format!("loops/{}/{}/{}.ll", target.name, features.name, self.name);
        cache::entry(&name, (self.recipe()?, clang.to_string()), |ir| {
            clang.arg(&self.path).output(ir).run().map(drop)
        })
    }

    /// The driver, with gcc's build of the loop in it.
    fn driver(&self, target: &Target) -> Result<PathBuf> {
        let gcc = target.baseline_gcc().args(["-O1", "-ffp-contract=off", "-c"]);
        let name = format!("loops/{}/gcc/{}.o", target.name, self.name);
        cache::entry(&name, (self.recipe()?, gcc.to_string()), |object| {
            let gcc = gcc.arg(format!("-DSOURCE=\"{}.c\"", self.name));
            gcc.arg(directory().join("driver.c")).output(object).run().map(drop)
        })
    }

    /// How many instructions `backend`'s code for `ir` executes.
    fn executed(
        &self,
        target: &Target,
        features: &FeatureLevel,
        ir: &Path,
        backend: &Backend,
    ) -> Result<usize> {
        let work = tempfile::tempdir()?;
        let [object, executable] = ["loop.o", "test"].map(|name| work.path().join(name));
        backend.command(Level::O2, 1, ir, &object).run()?;
        target
            .link(target.quickest_linker, &[&object, &self.driver(target)?], &executable)
            .run()?;
        executed::count(features, &executable)
    }

    /// Our count and llc's, or `None` if clang does not vectorise the loop at this level.
    fn counts(
        &self,
        options: &Options,
        features: &FeatureLevel,
        backend: &Backend,
    ) -> Result<Option<[Count; 2]>> {
        let target = options.target;
        let ir = self.ir(target, features)?;
        let text = fs::read_to_string(&ir)?;
        if !text.contains("\nvector.body:") {
            return Ok(None);
        }
        if Measure::of(options) == Measure::Time {
            let times = timed::nanoseconds(target, &ir, &self.driver(target)?, backend)?;
            return Ok(Some(times.map(|all| Count { vector: all, all })));
        }
        let ours = ir.with_extension("ours.s");
        backend.command(Level::O2, 1, &ir, &ours).run()?;
        let name = format!("loops/{}/{}/{}.llc.s", target.name, features.name, self.name);
        let theirs = cache::entry(&name, text, |assembly| {
            Backend::llc().command(Level::O2, 1, &ir, assembly).run().map(drop)
        })?;
        let count = |path: &Path, backend| -> Result<Count> {
            let count = match Measure::of(options) {
                Measure::Bodies => count::in_loops(&fs::read_to_string(path)?),
                Measure::Settings => count::settings(&fs::read_to_string(path)?),
                Measure::Executed | Measure::Time => {
                    let all = self.executed(target, features, &ir, backend)?;
                    Count { vector: all, all }
                }
            };
            if count.all == 0 {
                Err(format!("{} has no loop", path.display()).into())
            } else {
                Ok(count)
            }
        };
        Ok(Some([count(&ours, backend)?, count(&theirs, &Backend::llc())?]))
    }
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let is_measured = measure(options, backend)?;
    Ok((options.compile_only || check(options, backend)?) && is_measured)
}

pub fn check(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, loops) = (options.target, loops()?);
    let mut tests = Vec::new();
    for each in &loops {
        for features in target.feature_levels {
            for level in options.levels() {
                if !options.sample
                    || (features.is_benchmarked && level == options.level.unwrap_or(Level::O2))
                {
                    tests.push((each.test_name(level, features), (each, features, level)));
                }
            }
        }
    }
    let suite = Suite { task: "loops".into(), options, backend };
    suite.run(tests, |&(each, features, level), work| {
        let ir = each.ir(target, features)?;
        let object = backend.object(target, Some(features), level, None, &ir, work)?;
        let executable = work.join("test");
        let link =
            target.link(target.quickest_linker, &[&object, &each.driver(target)?], &executable);
        Ok(features
            .link_and_run(link, &executable)?
            .map_or(Verdict::NotExecuted, |_| Verdict::Passed))
    })
}

/// Prints the table, and says whether every loop could be measured.
fn measure(options: &Options, backend: &Backend) -> Result<bool> {
    let target = options.target;
    let mut loops = loops()?;
    let selects = |each: &Loop, features| options.selects(&each.test_name(Level::O2, features));
    let benchmarked = || target.feature_levels.iter().filter(|features| features.is_benchmarked);
    loops.retain(|each| benchmarked().any(|features| selects(each, features)));
    let can_time = |features: &&FeatureLevel| target.is_host() && features.is_on_host();
    let (levels, untimed): (Vec<_>, Vec<_>) =
        benchmarked().partition(|it| !options.timed || can_time(it));
    untimed.iter().for_each(|it| println!("{} is not executed: the host cannot run it", it.name));
    let levels: Vec<_> = levels
        .into_iter()
        .filter(|features| loops.iter().any(|each| selects(each, features)))
        .collect();
    if loops.is_empty() {
        return Ok(true);
    }
    let rows = in_parallel(&loops, options.jobs, |each| -> Vec<_> {
        levels.iter().map(|features| each.counts(options, features, backend)).collect()
    });

    let print = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!(" {cell:>26} |")).collect();
        println!("| {name:<24} |{cells}");
    };
    let (measured, goal) = Measure::of(options).heading_and_goal();
    let shown = |[vector, all]: [f64; 2]| match Measure::of(options) {
        Measure::Executed | Measure::Time => format!("{all:5.2}"),
        _ => format!("{vector:5.2} ({all:5.2})"),
    };
    println!("{measured}\n");
    print("loop", levels.iter().map(|features| features.name.into()).collect());
    print("---", vec!["---:".into(); levels.len()]);
    // Some loops take masked accesses, which a target without them leaves scalar.
    let has_masks = target.is_host() || levels.iter().any(|features| features.vscale.is_some());
    let vectorises_all = has_masks && levels.len() == benchmarked().count();
    let mut errors = Vec::new();
    for (each, row) in loops.iter().zip(&rows) {
        let mut cell = |counts: &Result<Option<[Count; 2]>>| match counts {
            Ok(Some(counts @ [ours, llc])) => {
                format!("{} / {} = {}", ours.vector, llc.vector, shown(ratios(counts)))
            }
            Ok(None) => "not vectorised".into(),
            Err(error) => {
                errors.push(format!("{}: {error}", each.name));
                "failed".into()
            }
        };
        print(&each.name, row.iter().map(&mut cell).collect());
        if vectorises_all && row.iter().all(|cell| matches!(cell, Ok(None))) {
            errors.push(format!("{}: clang vectorises it at no level", each.name));
        }
    }
    let mean = |column: usize| {
        let measured = rows.iter().filter_map(|row| row[column].as_ref().ok()?.as_ref());
        let ratios: Vec<_> = measured.map(ratios).collect();
        let means = [0, 1].map(|kind| {
            (ratios.iter().map(|ratio| ratio[kind].ln()).sum::<f64>() / ratios.len() as f64).exp()
        });
        format!("{} loops: {}", ratios.len(), shown(means))
    };
    print("geometric mean", (0..levels.len()).map(mean).collect());
    let kept = cache::root().join("loops").join(target.name);
    println!("\nThe goal is at most {goal}. The IR and both assemblies are in {}.", kept.display());
    errors.iter().for_each(|error| println!("FAIL {error}"));
    Ok(errors.is_empty())
}

fn ratios([ours, llc]: &[Count; 2]) -> [f64; 2] {
    [(ours.vector, llc.vector), (ours.all, llc.all)].map(|(a, b)| a.max(1) as f64 / b.max(1) as f64)
}
