//! Rewrites the expected output of the file tests.

use crate::options::Options;
use crate::{Result, cache};
use std::process::Command;

pub fn run(options: &Options) -> Result<bool> {
    let everything = [String::new()];
    // The harness takes one filter at a time.
    for filter in if options.filters.is_empty() { &everything[..] } else { &options.filters } {
        let status = Command::new("cargo")
            .args(["test", "--package", "lanewright", "--test", "passes", "--", filter])
            .args(options.exact.then_some("--exact"))
            .env("LANEWRIGHT_BLESS", "1")
            .current_dir(cache::repository())
            .status()?;
        if !status.success() {
            return Ok(false);
        }
    }
    Ok(true)
}
