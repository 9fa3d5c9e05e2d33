//! The command line after the name of the task.

use crate::Result;
use crate::target::{Level, TARGETS, Target};
use std::path::PathBuf;

#[derive(Clone)]
pub struct Options {
    pub backend: Option<PathBuf>,
    /// For the back end.
    pub flags: Vec<String>,
    pub target: &'static Target,
    pub jobs: usize,
    pub level: Option<Level>,
    pub filters: Vec<String>,
    pub exact: bool,
    pub resume: bool,
    pub sample: bool,
    pub prepare: bool,
    pub record: bool,
    pub seed: u64,
    pub count: usize,
    pub compile_only: bool,
    pub executed: bool,
    pub timed: bool,
    pub no_reduce: bool,
    pub runs: usize,
    pub minutes: usize,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self {
            backend: None,
            flags: Vec::new(),
            target: &TARGETS[0],
            jobs: 2,
            level: None,
            filters: Vec::new(),
            exact: false,
            resume: false,
            sample: false,
            prepare: false,
            record: false,
            seed: 1,
            count: 400,
            compile_only: false,
            executed: false,
            timed: false,
            no_reduce: false,
            runs: 5,
            minutes: 60,
        };
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or_else(|| format!("{word} needs a value"));
            match word.as_str() {
                "--backend" => options.backend = Some(value()?.into()),
                "--flag" => options.flags.push(value()?),
                "--target" => options.target = target(&value()?)?,
                "--level" => options.level = Some(level(&value()?)?),
                "--jobs" => options.jobs = positive(&word, &value()?)?,
                "--count" => options.count = positive(&word, &value()?)?,
                "--runs" => options.runs = positive(&word, &value()?)?,
                "--minutes" => options.minutes = positive(&word, &value()?)?,
                "--seed" => options.seed = value()?.parse().map_err(|e| format!("--seed: {e}"))?,
                "--exact" => options.exact = true,
                "--resume" => options.resume = true,
                "--sample" => options.sample = true,
                "--prepare" => options.prepare = true,
                "--record" => options.record = true,
                "--executed" => options.executed = true,
                "--timed" => options.timed = true,
                "--no-reduce" => options.no_reduce = true,
                "--compile-only" => options.compile_only = true,
                _ if word.starts_with('-') => return Err(format!("unknown option {word}").into()),
                _ => options.filters.push(word),
            }
        }
        Ok(options)
    }

    pub fn levels(&self) -> Vec<Level> {
        self.level.map_or(Level::ALL.into(), |level| vec![level])
    }

    pub fn selects(&self, name: &str) -> bool {
        let matches =
            |filter: &String| if self.exact { name == filter } else { name.contains(filter) };
        self.filters.is_empty() || self.filters.iter().any(matches)
    }
}

fn target(name: &str) -> Result<&'static Target> {
    let found = TARGETS.iter().find(|target| target.name == name);
    found.ok_or_else(|| format!("unknown target {name}").into())
}

fn level(name: &str) -> Result<Level> {
    let found = Level::EVERY.into_iter().find(|level| level.to_string() == name);
    found.ok_or_else(|| format!("--level takes O0, O1 or O2, not {name}").into())
}

fn positive(option: &str, value: &str) -> Result<usize> {
    let number = value.parse().ok().filter(|&number| number > 0);
    number.ok_or_else(|| format!("{option} takes a positive number, not {value}").into())
}
