//! The test suites of well-known crates, under `lanewright cargo test`.
//!
//! Their dependencies, build scripts and macros are the back end's too. The standard library stays
//! as it was shipped.

use crate::backend::Backend;
use crate::corpus::fetch_crate;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::Level;
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

pub const REGEX: (&str, &str) = ("regex", "1.13.2");

const CRATES: [(&str, &str); 5] = [
    ("memchr", "2.8.4"),
    ("hashbrown", "0.16.1"),
    ("serde_json", "1.0.157"),
    REGEX,
    ("sha2", "0.10.9"),
];

pub fn profile(level: Level) -> &'static str {
    if level == Level::O0 { "dev" } else { "release" }
}

/// A crate's files in `work`, where it is in no workspace and may be built.
pub fn project((package, version): (&str, &str), work: &Path) -> Result<PathBuf> {
    let project = work.join(package);
    Command::new("cp").arg("-r").arg(fetch_crate(package, version)?).arg(&project).run()?;
    let manifest = project.join("Cargo.toml");
    fs::write(&manifest, fs::read_to_string(&manifest)? + "\n[workspace]\n")?;
    // The package of regex leaves out the corpus of its fuzzer, with the module that reads it.
    if package == REGEX.0 {
        fs::write(project.join("tests/fuzz.rs"), "")?;
    }
    Ok(project)
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let test = |level: Level| CRATES.map(|it| (format!("{}/{level}", it.0), (it, level)));
    let tests = options.levels().into_iter().flat_map(test).collect();
    let suite = Suite { task: "rust".into(), options, backend };
    suite.run(tests, |&(source, level), work| {
        let finished = Command::new("env")
            .args(["RUSTFLAGS=--cap-lints=allow", "LANEWRIGHT_VERIFY=1", "CARGO_INCREMENTAL=0"])
            .arg(&backend.path)
            .args(["cargo", "test", "--quiet", "--tests", "--profile", profile(level)])
            .arg("--target-dir")
            .arg(cache::root().join("rust/target"))
            .directory(&project(source, work)?)
            .cpu_seconds(3000)
            .run()?;
        let counts =
            finished.stdout.lines().filter_map(|line| line.strip_prefix("test result: ok. "));
        let passed: usize =
            counts.filter_map(|rest| rest.split(' ').next()?.parse::<usize>().ok()).sum();
        println!("{}/{level}: {passed} of its tests pass", source.0);
        if passed == 0 { Err("it ran no test".into()) } else { Ok(Verdict::Passed) }
    })
}

/// A crate as one module, for the benchmark.
pub fn module(level: Level) -> Result<PathBuf> {
    let source = fetch_crate("regex-syntax", "0.8.12")?.join("src/lib.rs");
    cache::entry(&format!("rust/regex-syntax-{level}.bc"), (), |module| {
        Command::new("rustc")
            .args(["--edition=2021", "--crate-type=rlib", "--emit=llvm-bc", "-Ccodegen-units=1"])
            .args(["--cap-lints=allow", "--cfg", "feature=\"std\""])
            .arg(if level == Level::O0 { "-Copt-level=0" } else { "-Copt-level=2" })
            .arg(&source)
            .output(module)
            .run()
            .map(drop)
    })
}
