//! Random programs in LLVM IR, whose compiled code must do what an interpreter does.
//!
//! A test is one program. It depends only on the seed, the target and its number, so it fails alone
//! as it does in a batch. A batch has one level, one feature level and one allocator.

mod accesses;
mod builder;
mod expressions;
mod interpreter;
mod lanes;
mod program;
mod reduce;
mod statements;
mod style;
mod text;
mod tidy;

use crate::backend::Backend;
use crate::options::Options;
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, FeatureLevel, Level, Target};
use crate::{Result, cache, matrix};
use interpreter::Stop;
use reduce::Case;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use style::Style;

const PROGRAMS_PER_BATCH: usize = 20;
const SAMPLE: usize = 120;
/// A reduction takes hundreds of compilations, and one fault can fail many programs.
const MOST_REDUCTIONS: usize = 4;

const LEVELS: &[Level] = &[Level::O2, Level::O2, Level::O2, Level::O2, Level::O1, Level::O0];
const ALLOCATORS: &[&str] = &["default", "default", "default", "default", "fast", "basic", "pbqp"];

struct Test {
    batch: usize,
    seed: u64,
    route: Route,
}

struct Route {
    target: &'static Target,
    features: &'static FeatureLevel,
    level: Level,
    assembler: Option<Assembler>,
    flags: Vec<String>,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let count = if options.sample { SAMPLE } else { options.count };
    matrix::types::set_pointer_bits(options.target.pointer_bits());
    let tests = (0..count).map(|index| {
        let batch = index / PROGRAMS_PER_BATCH;
        let route = Route::new(options, backend, batch);
        let seed = cache::fingerprint((options.seed, options.target.name, index));
        (format!("{index}/{}/{}", route.level, route.features.name), Test { batch, seed, route })
    });
    let (functions, reductions) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let task = format!("random-ir --seed {} --count {count}", options.seed);
    let joins = |batch: &[&Test], test: &Test| batch[0].batch == test.batch;
    let passed =
        Suite { task, options, backend }.run_batched(tests.collect(), joins, |batch, work| {
            let (route, cases) = (&batch[0].route, batch.iter().map(|test| test.generate()));
            let cases: Vec<_> = cases.collect();
            let used = cases.iter().flat_map(|case| case.0.used_functions()).filter(|&it| it);
            functions.fetch_add(used.count(), Relaxed);
            let Err(together) = route.check(backend, &cases, work) else {
                return batch.iter().map(|_| Ok(Verdict::Passed)).collect();
            };
            let check_alone = |(index, case): (usize, Case)| {
                let work = work.join(index.to_string());
                fs::create_dir(&work)?;
                let Err(error) = route.check(backend, std::slice::from_ref(&case), &work) else {
                    return Ok(fs::remove_dir_all(work).map(|()| Verdict::Passed)?);
                };
                match !options.no_reduce && reductions.fetch_add(1, Relaxed) < MOST_REDUCTIONS {
                    true => Err(route.reduce(backend, case, &error.to_string(), &work)),
                    false => Err(error),
                }
            };
            let mut verdicts: Vec<_> = cases.into_iter().enumerate().map(check_alone).collect();
            if verdicts.iter().all(Result::is_ok) {
                verdicts[0] = Err(format!("only its whole batch fails: {together}").into());
            }
            verdicts
        })?;
    println!("{} functions", functions.into_inner());
    Ok(passed)
}

impl Test {
    fn generate(&self) -> Case {
        let random = &mut Random::new(self.seed);
        loop {
            let style = Style::new(random, self.route.target, self.route.features);
            let mut program = statements::program(random, &style);
            match interpreter::settle(&mut program) {
                Ok(outcome) => return (program, outcome),
                Err(Stop::Unsuitable) => {}
                Err(Stop::Thrown) => unreachable!("the entry catches what its callees throw"),
                Err(Stop::Undefined(why)) => panic!("in the program of seed {}, {why}", self.seed),
            }
        }
    }
}

impl Route {
    fn new(options: &Options, backend: &Backend, batch: usize) -> Self {
        let target = options.target;
        let random = &mut Random::new(cache::fingerprint((options.seed, batch, target.name)));
        let levels: Vec<_> = target.feature_levels.iter().filter(|it| !it.needs_bochs()).collect();
        let (features, level) = (random.pick(&levels), random.pick(LEVELS));
        let mut flags = vec![format!("-regalloc={}", random.pick(ALLOCATORS))];
        flags.extend(random.one_in(5).then(|| format!("-stress-regalloc={}", 3 + random.below(4))));
        flags.extend(target.flushes_subnormals(features).then(|| "-strict-subnormals".into()));
        flags.extend(random.one_in(10).then(|| "-code-model=large".into()));
        flags.retain(|_| !backend.is_llc());
        let assembler =
            random.one_in(8).then_some(Assembler::Gnu).filter(|&it| features.suits(Some(it)));
        Self { target, features, assembler, level: options.level.unwrap_or(level), flags }
    }

    fn check(&self, backend: &Backend, cases: &[Case], work: &Path) -> Result {
        let Self { target, features, level, .. } = *self;
        let executable = work.join("test");
        let (input, text) = (work.join("in.ll"), text::module(cases));
        fs::write(&input, &text)?;
        let backend = backend.with_flags(self.flags.clone());
        let object = backend.object(target, Some(features), level, self.assembler, &input, work)?;
        let link = target.link(target.quickest_linker, &[&object], &executable);
        let link = link.args(text.contains("@__cxa_throw").then_some("-lstdc++"));
        let printed = features.link_and_run(link, &executable).map_err(|error| {
            format!("{error}\nfrom {} at -{level} {}", input.display(), self.flags.join(" "))
        })?;
        printed.map(drop).ok_or_else(|| format!("nothing here runs {}", features.name).into())
    }

    /// Leaves the smallest program that fails in the same way in `work`, and gives its error.
    fn reduce(&self, backend: &Backend, case: Case, error: &str, work: &Path) -> crate::Error {
        let check = |case: &Case| self.check(backend, std::slice::from_ref(case), work).err();
        // An error starts with how a command ended, and then with that command's name.
        let kind = |error: &str| {
            error.split("\n$ ").map(|it| it.split(' ').next().map(String::from)).collect::<Vec<_>>()
        };
        let original = reduce::size(&case.0);
        let case = reduce::reduce(case, |case| {
            check(case).is_some_and(|other| kind(&other.to_string()) == kind(error))
        });
        let error = check(&case).map_or(error.into(), |it| it.to_string());
        format!("{error}\nreduced from {original} instructions to {}", reduce::size(&case.0)).into()
    }
}
