//! Runs generated IR, operation by element by lane count by feature level, against an oracle.
//!
//! A test is one operation on one element at one feature level, and has a function for each lane
//! count and variant. Its functions depend only on the seed and its name, so it fails alone as it
//! does in a batch.

mod batch;
pub mod float;
mod function;
pub mod inputs;
mod instructions;
mod operations;
pub mod oracle;
mod report;
mod scalable;
pub mod types;

use crate::backend::Backend;
use crate::options::Options;
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, Level};
use crate::{Result, cache};
use batch::{Batch, Route};
use function::{Function, Subnormals};
use operations::{Operation, Table};
use std::path::Path;
use types::{Element, Type};

const FUNCTIONS_PER_BATCH: usize = 400;
/// `--sample` keeps one function in this many.
const SAMPLE_ODDS: usize = 10;

struct Test<'a> {
    operation: &'a Operation,
    route: Route,
    /// The type, the variant and the seed of each function.
    functions: Vec<(Type, usize, u64)>,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    run_table("matrix", &operations::all(), options, backend)
}

pub fn run_calls(options: &Options, backend: &Backend) -> Result<bool> {
    run_table("vector-calls", &operations::calls::with_llc(), options, backend)
}

fn run_table(task: &str, table: &Table, options: &Options, backend: &Backend) -> Result<bool> {
    types::set_pointer_bits(options.target.pointer_bits());
    let mut tests = Vec::new();
    for (rank, features) in options.target.feature_levels.iter().enumerate() {
        for operation in &table.0 {
            for &element in &operation.elements {
                let name = format!("{}/{element}/{}", operation.name, features.name);
                let mut random = Random::new(cache::fingerprint((options.seed, &name)));
                let level = if operation.is_idiom { Level::O2 } else { random.pick(&Level::ALL) };
                let assembler = random
                    .one_in(6)
                    .then_some(Assembler::Gnu)
                    .filter(|&it| features.suits(Some(it)));
                let route = Route { rank, level: options.level.unwrap_or(level), assembler };
                let mut functions = choose(&mut random, operation, element);
                functions.retain(|_| !options.sample || random.one_in(SAMPLE_ODDS));
                if !functions.is_empty() {
                    tests.push((name, Test { operation, route, functions }));
                }
            }
        }
    }
    tests.sort_by_key(|(_, Test { route, .. })| {
        (route.rank, route.level == Level::O2, route.assembler.is_some())
    });

    let mut task = format!("{task} --seed {}", options.seed);
    task.extend(options.sample.then_some(" --sample"));
    task.extend(options.level.map(|level| format!(" --level {level}")));
    let joins = |batch: &[&Test], test: &Test| {
        let size: usize = batch.iter().map(|test| test.functions.len()).sum();
        batch[0].route == test.route && size < FUNCTIONS_PER_BATCH
    };
    let suite = Suite { task, options, backend };
    suite.run_batched(tests, joins, |tests, work| check(options, backend, tests, work))
}

/// Types that a register holds have instructions of their own, and get every variant. The others
/// are turned into those, and get a few; the long ones, which cost the most, are sometimes left out.
fn choose(random: &mut Random, operation: &Operation, element: Element) -> Vec<(Type, usize, u64)> {
    let mut functions = Vec::new();
    for ty in operation.types(element) {
        let (count, bits) = (ty.count(), ty.count() * ty.width());
        let is_mask = element == Element::Int(1);
        let odds: usize = match ty.lanes {
            None if bits <= 256 => 1,
            Some(2..) if count.is_power_of_two() && element.is_native() && bits <= 512 => 1,
            Some(2..) if count.is_power_of_two() && is_mask => 2,
            _ if count > 16 => 8,
            _ => 4,
        };
        let odds = odds.min(operation.variants * odds.div_ceil(4));
        let first = random.below(odds);
        for variant in (first..operation.variants).step_by(odds) {
            functions.push((ty, variant, random.bits()));
        }
    }
    functions
}

fn check(
    options: &Options,
    backend: &Backend,
    tests: &[&Test],
    work: &Path,
) -> Vec<Result<Verdict>> {
    let features = &options.target.feature_levels[tests[0].route.rank];
    let build = |(index, test): (usize, &&Test)| {
        let functions = test.functions.iter().enumerate().map(|(number, &(ty, variant, seed))| {
            let operation = test.operation.name.replace(['.', '-'], "_");
            let name = format!("{operation}_{}_{index}_{number}", ty.mangled());
            let mut function = Function::new(name, Random::new(seed), ty.count());
            function.runs_on_bochs = features.needs_bochs();
            function.may_be_scalable = features.vscale.is_some();
            // What is flushed on the way through a reduction could change any bit of its result.
            let may_flush = seed % 4 != 0 && !test.operation.name.contains("reduce");
            function.subnormals = match options.target.flushes_subnormals(features) {
                true if may_flush && ty.lanes.is_some() => Subnormals::MayFlush,
                true => Subnormals::OnRequest,
                false => Subnormals::Kept,
            };
            (test.operation.build)(&mut function, ty, variant);
            if let Some(vscale) = features.vscale.filter(|_| seed % 3 != 0)
                && (function.peer.is_none() || operations::calls::llc_scales(ty, vscale))
            {
                function.make_scalable(vscale, features.scalable_small_floats());
            }
            function
        });
        // llc's code for bfloat needs a runtime library that only the host has, and no library
        // of a 32-bit target computes with fp128.
        let exists = |function: &Function| {
            let needs_runtime = function.peer.is_some() && function.body.contains("bfloat")
                || options.target.pointer_bits() == 32 && function.body.contains("fp128");
            options.target.is_host() || !(needs_runtime || function.body.contains("x86_fp80"))
        };
        functions.filter(|function| !function.buffers.is_empty() && exists(function)).collect()
    };
    let functions: Vec<Vec<_>> = tests.iter().enumerate().map(build).collect();
    Batch { target: options.target, backend, route: tests[0].route, work }.check(&functions)
}
