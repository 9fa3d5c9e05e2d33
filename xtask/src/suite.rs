//! Runs named tests in parallel and reports on them.
//!
//! Each test gets an empty directory, which is kept if it fails so that the commands in the report
//! can be run again.

use crate::backend::Backend;
use crate::options::Options;
use crate::process::quoted;
use crate::target::TARGETS;
use crate::{Result, cache};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{process, thread};

pub enum Verdict {
    Passed,
    /// Not expected to pass, because clang rejects it or llc's build fails it.
    NoBaseline,
    /// Compiled and linked for a processor that is not available.
    NotExecuted,
}

pub struct Suite<'a> {
    /// The words after `cargo xtask` that give this list of tests.
    pub task: String,
    pub options: &'a Options,
    pub backend: &'a Backend,
}

impl Suite<'_> {
    /// Runs the tests that the options select, and says whether none failed.
    pub fn run<T: Sync>(
        &self,
        tests: Vec<(String, T)>,
        check: impl Fn(&T, &Path) -> Result<Verdict> + Sync,
    ) -> Result<bool> {
        self.run_batched(tests, |_, _| false, |batch, work| vec![check(batch[0], work)])
    }

    /// The same for tests that are too small to start programs for. A test is added to the batch
    /// before it if `joins` says so, and `check` gives a result for each test of a batch.
    pub fn run_batched<T: Sync>(
        &self,
        mut tests: Vec<(String, T)>,
        joins: impl Fn(&[&T], &T) -> bool,
        check: impl Fn(&[&T], &Path) -> Vec<Result<Verdict>> + Sync,
    ) -> Result<bool> {
        tests.retain(|(name, _)| self.options.selects(name));
        if tests.is_empty() {
            return Err("no test matches the filter".into());
        }
        let selected = tests.len();
        println!("{}: {selected} tests", self.task);
        let (journal, passed_before) = self.journal()?;
        tests.retain(|(name, _)| !passed_before.contains(name));
        let task = self.task.split(' ').next().unwrap_or_default();
        let scratch = cache::root().join(format!("work/{task}-{}", process::id()));

        let mut batches: Vec<(Vec<&str>, Vec<&T>)> = Vec::new();
        for (name, test) in &tests {
            match batches.last_mut() {
                Some((names, batch)) if joins(batch, test) => {
                    names.push(name);
                    batch.push(test);
                }
                _ => batches.push((vec![name], vec![test])),
            }
        }
        let verdicts = in_parallel(&batches, self.options.jobs, |(names, batch)| -> Result<_> {
            let work = scratch.join(names[0].replace('/', "-"));
            fs::create_dir_all(&work)?;
            let mut verdicts = Vec::new();
            for (name, result) in names.iter().zip(check(batch, &work)) {
                if matches!(result, Ok(Verdict::Passed)) {
                    (&journal).write_all(format!("{name}\n").as_bytes())?;
                }
                verdicts
                    .push(result.inspect_err(|error| self.report(name, &error.to_string())).ok());
            }
            if verdicts.iter().all(Option::is_some) {
                fs::remove_dir_all(&work)?;
            }
            Ok(verdicts)
        });
        let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
        // This succeeds only when no failure left its files.
        let _ = fs::remove_dir(&scratch);

        let mut passed = selected - tests.len();
        let (mut failed, mut no_baseline, mut not_executed) = (0, 0, 0);
        for verdict in verdicts {
            match verdict {
                Some(Verdict::Passed) => passed += 1,
                Some(Verdict::NoBaseline) => no_baseline += 1,
                Some(Verdict::NotExecuted) => not_executed += 1,
                None => failed += 1,
            }
        }
        if no_baseline > 0 {
            println!("{no_baseline} left out: they fail with clang-22 and llc-22");
        }
        if not_executed > 0 {
            println!("{not_executed} compiled but not executed: nothing here can run them");
        }
        println!("{passed} passed, {failed} failed");
        Ok(failed == 0)
    }

    /// The list of tests that this build of the back end has passed, and those to skip.
    fn journal(&self) -> Result<(File, HashSet<String>)> {
        let key = (&self.task, self.options.target.name, self.backend.identity());
        let directory = cache::root().join("passed");
        fs::create_dir_all(&directory)?;
        let path = directory.join(format!("{:016x}", cache::fingerprint(key)));
        let journal = File::options().create(true).append(true).open(&path)?;
        let skipped = if self.options.resume { fs::read_to_string(path)? } else { String::new() };
        Ok((journal, skipped.lines().map(String::from).collect()))
    }

    fn report(&self, name: &str, error: &str) {
        let mut again = format!("cargo xtask {} --exact {}", self.task, quoted(name));
        if self.options.target.name != TARGETS[0].name {
            again += &format!(" --target {}", self.options.target.name);
        }
        if let Some(backend) = &self.options.backend {
            again += &format!(" --backend {}", quoted(&backend.to_string_lossy()));
        }
        self.backend.flags.iter().for_each(|flag| again += &format!(" --flag {}", quoted(flag)));
        println!("FAIL {name}: {}\n    again: {again}", error.replace('\n', "\n    "));
    }
}

/// Maps `items` on `jobs` threads, keeping their order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
