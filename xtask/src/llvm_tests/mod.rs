//! Compiles the `.ll` files of LLVM's own CodeGen tests, which hold the corners of the IR.
//!
//! Nothing is run, and their expected text is not read. A file may be refused with an error, but
//! must not crash the back end, hang it or fail its checks.

mod refusals;

use crate::backend::Backend;
use crate::options::Options;
use crate::process::{Command, Finished};
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, Target};
use crate::{Result, apt, cache};
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

const PACKAGE: &str = "llvm-toolchain-19";
const CPU_SECONDS: u64 = 60;
const SAMPLE_ONE_IN: usize = 10;
const LEVELS: [Level; 4] = [Level::O0, Level::O1, Level::O2, Level::O2];

/// For each target, LLVM's directory and the architectures in its triples.
const DIRECTORIES: [(&str, &str, &[&str]); 4] = [
    ("x86_64", "X86", &["x86_64", "x86-64"]),
    ("aarch64", "AArch64", &["aarch64", "arm64"]),
    ("riscv64", "RISCV", &["riscv64"]),
    ("armv7", "ARM", &["arm", "armv7", "armv7a", "armv7l"]),
];

/// Parts of the triples of other systems and ABIs.
const FOREIGN: [&str; 16] = [
    "apple", "darwin", "macos", "ios", "win", "mingw", "msvc", "bsd", "android", "fuchsia", "nacl",
    "scei", "solaris", "uefi", "x32", "ilp32",
];

struct Test {
    name: String,
    path: PathBuf,
    level: Level,
    flags: Vec<String>,
    /// Whether it was written for this target. Only those count towards the share that compiles.
    is_own: bool,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let tests = list(options)?.into_iter().map(|test| (test.name.clone(), test)).collect();
    let outcomes = Mutex::new(Vec::new());
    let task = format!("llvm-tests --seed {}", options.seed);
    let passed = Suite { task, options, backend }.run(tests, |test, work| {
        let command = backend.checked(test.level, 1, &test.path, &work.join("out.o"));
        // Some objects take gigabytes.
        let command = command.arg("-filetype=null");
        let finished = command.args(&test.flags).cpu_seconds(CPU_SECONDS).attempt()?;
        let refusal = finished.refusal().map(String::from);
        if refusal.is_none() {
            finished.successful()?;
        }
        if !test.is_own {
            return Ok(Verdict::Passed);
        } else if refusal.is_some() && !test.compiles_with_llc(options.target)? {
            return Ok(Verdict::NoBaseline);
        }
        outcomes.lock().expect("no thread panics").push((test.name.clone(), refusal));
        Ok(Verdict::Passed)
    })?;
    let outcomes = outcomes.into_inner().expect("no thread panics");
    Ok(refusals::summarise(options, &outcomes)? && passed)
}

/// The files that were written for the target, each with the flags of one of its commands.
pub fn own_files(options: &Options) -> Result<Vec<(PathBuf, Vec<String>)>> {
    let own = list(options)?.into_iter().filter(|test| test.is_own);
    Ok(own.map(|test| (test.path, test.flags)).collect())
}

fn list(options: &Options) -> Result<Vec<Test>> {
    let row = DIRECTORIES.iter().position(|row| row.0 == options.target.name);
    let row = row.ok_or("LLVM's tests of this target are not listed")?;
    let (root, (_, directory, architectures)) = (fetch()?, DIRECTORIES[row]);
    let found = Command::new("find").arg(&root).args(["-name", "*.ll", "-printf", "%P\n"]).run()?;
    let mut names: Vec<_> = found.stdout.lines().collect();
    names.sort_unstable();
    let mut tests = Vec::new();
    for name in names {
        let path = root.join(name);
        let random = &mut Random::new(cache::fingerprint((name, options.seed)));
        let (is_borrowed, level) = (random.below(DIRECTORIES.len()) == row, random.pick(&LEVELS));
        if !random.one_in(SAMPLE_ONE_IN) && options.sample {
            continue;
        }
        let mut runs = match name.starts_with(directory) {
            true => runs(&String::from_utf8_lossy(&fs::read(&path)?), architectures),
            false => Vec::new(),
        };
        let own = (!runs.is_empty()).then(|| runs.swap_remove(random.below(runs.len())));
        let features =
            &options.target.feature_levels[random.below(options.target.feature_levels.len())];
        let borrowed = is_borrowed.then(|| features.flags.iter().map(|&it| it.into()).collect());
        for (is_own, flags) in [(true, own), (false, borrowed)] {
            let Some(mut flags): Option<Vec<String>> = flags else { continue };
            flags.push(format!("-mtriple={}", options.target.triple));
            let name = format!("{}/{name}", if is_own { "own" } else { "borrowed" });
            let level = options.level.unwrap_or(level);
            tests.push(Test { name, path: path.clone(), level, flags, is_own });
        }
    }
    Ok(tests)
}

fn fetch() -> Result<PathBuf> {
    cache::entry("sources/llvm-codegen-tests", PACKAGE, |tests| {
        let scratch = tests.parent().expect("an entry is made in a directory");
        let apt = apt::private(scratch, "deb-src", "bookworm")?;
        apt.args(["source", "--download-only", PACKAGE]).run()?;
        let tarballs = cache::files_in(scratch, &["xz"])?;
        let original = tarballs.iter().find(|path| cache::stem(path).ends_with(".orig.tar"));
        fs::create_dir(tests)?;
        let members = DIRECTORIES.map(|row| format!("*/llvm/test/CodeGen/{}/*.ll", row.1));
        let tar = Command::new("tar").args(["--strip-components=4", "--no-same-owner", "-xf"]);
        let tar = tar.arg(original.ok_or("apt fetched no tarball")?).arg("--wildcards");
        tar.args(members).directory(tests).run().map(drop)
    })
}

/// The processor and the features of each command of a test that runs llc for one of these
/// architectures, on Linux or on no system.
fn runs(text: &str, architectures: &[&str]) -> Vec<Vec<String>> {
    let own_triple =
        text.lines().find_map(|it| it.strip_prefix("target triple")?.split('"').nth(1));
    let lines = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let commands = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let flags_of = |command: &str| {
        let words: Vec<_> =
            command.split([' ', '=', '"', '\'', '|', '<']).filter(|it| !it.is_empty()).collect();
        let values = |flag: &'static str| {
            let pairs =
                words.windows(2).filter(move |pair| pair[0].trim_start_matches('-') == flag);
            pairs.map(|pair| pair[1])
        };
        let triple = values("mtriple").chain(own_triple).chain(values("march")).next()?;
        let is_ours = words.first() == Some(&"llc")
            && architectures.contains(&triple.split('-').next()?)
            && !FOREIGN.iter().any(|part| triple.contains(part));
        let flags =
            ["mcpu", "mattr"].map(|it| values(it).map(move |value| format!("-{it}={value}")));
        is_ours.then(|| flags.into_iter().flatten().collect())
    };
    commands.lines().filter_map(flags_of).collect()
}

impl Test {
    fn compiles_with_llc(&self, target: &Target) -> Result<bool> {
        let name = format!("llvm-tests/{}/{}", target.name, self.name);
        let verdict = cache::entry(&name, &self.flags, |verdict| {
            let object = verdict.with_file_name("llc.o");
            let llc = Backend::llc().command(Level::O2, 1, &self.path, &object);
            let llc = llc.args(target.llvm_features).args(&self.flags).cpu_seconds(CPU_SECONDS);
            match llc.attempt()? {
                Finished { stalled: true, .. } => Err(format!("`{llc}` hung").into()),
                finished => Ok(fs::write(verdict, finished.status.success().to_string())?),
            }
        })?;
        Ok(fs::read_to_string(verdict)? == "true")
    }
}

#[test]
fn only_commands_for_our_system_count() {
    let text = "; RUN: llc < %s -mtriple=x86_64-apple-darwin -mcpu=core2\n\
                ; RUN: llc -mtriple x86_64-- \\\n; RUN:   -mattr=+avx2 < %s | FileCheck %s\n\
                ; RUN: not llc -mtriple=x86_64-- < %s\n\
                ; RUN: llc -mtriple=i686-- < %s\n";
    assert_eq!(runs(text, &["x86_64"]), [["-mattr=+avx2"]]);
}
