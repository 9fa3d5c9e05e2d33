//! Debug information, held against the tools that read it and against llc-22's.

mod build;
mod corpus;
pub mod cost;
mod gdb;
mod malformed;
mod probe;
mod readers;
mod script;
mod sessions;
mod statements;

use crate::backend::Backend;
use crate::options::Options;
use crate::suite::{Suite, Verdict};
use crate::{Result, cache};
use std::path::{Path, PathBuf};

/// What a test is given.
#[derive(Clone, Copy)]
struct Bench<'a> {
    options: &'a Options,
    backend: &'a Backend,
    work: &'a Path,
}

type Test = (String, Box<dyn Fn(Bench) -> Result + Sync>);

fn test(name: String, check: impl Fn(Bench) -> Result + Sync + 'static) -> Test {
    (name, Box::new(check))
}

fn fixtures() -> PathBuf {
    cache::repository().join("tests/debug")
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let mut tests = sessions::tests(options)?;
    tests.extend(readers::tests(options));
    tests.extend(malformed::tests(options));
    tests.extend(probe::tests(options));
    tests.extend(corpus::tests(options));
    let task = format!("debug --seed {}", options.seed);
    Suite { task, options, backend }
        .run(tests, |check, work| check(Bench { options, backend, work }).map(|()| Verdict::Passed))
}
