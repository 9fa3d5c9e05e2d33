//! Counts the instructions that a loop executes, at any feature level that qemu runs.
//!
//! The static qemu 10 takes no plugins, so this uses the system's.

use crate::process::Command;
use crate::target::FeatureLevel;
use crate::{Result, cache};
use std::path::Path;

/// Runs `executable`, which also checks the loop's results.
pub fn count(features: &FeatureLevel, executable: &Path) -> Result<usize> {
    let source = cache::repository().join("xtask/src/loops/executed.c");
    let plugin = cache::entry("tools/executed.so", include_str!("executed.c"), |plugin| {
        Command::new("cc")
            .args(["-O2", "-shared", "-fPIC"])
            .arg(&source)
            .output(plugin)
            .run()
            .map(drop)
    })?;
    let emulator =
        features.emulator().ok_or_else(|| format!("qemu does not run {}", features.name))?;
    let run = Command::new(emulator[0]).args(&emulator[1..]).args(["-d", "plugin", "-plugin"]);
    let report = run.arg(plugin).arg(executable).cpu_seconds(20).run()?.stderr;
    // qemu may warn first.
    match report.lines().next_back().unwrap_or_default().trim().parse() {
        Ok(count @ 1..) => Ok(count),
        _ => Err(format!("the plugin counted nothing: {report}").into()),
    }
}
