//! Fuzzes each parser under libFuzzer, which keeps the mutants that reach new code.
//!
//! The fuzzer (`xtask/fuzzer`) is a development build, so an overflow is a fault too. A parser's
//! directory in the cache holds its corpus, its faults and the time that it has had, and a later
//! run goes on from there. Old faults are tried again first.

use super::{KINDS, Kind, MEMORY_BYTES, PASSES, convert, sources};
use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::random::Random;
use crate::suite::in_parallel;
use crate::target::{Level, TARGETS};
use crate::{Result, cache, llvm_tests};
use std::fs;
use std::path::{Path, PathBuf};

/// Small inputs give more mutants in the same time.
const MOST_BYTES: usize = 12 << 10;
const MOST_SOURCE_BYTES: usize = 3 << 10;
const BORROWED_PER_TARGET: usize = 250;
/// The time so far is saved after each round.
const ROUND_SECONDS: u64 = 1800;

const COUNTERS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Copt-level=2 -Cdebuginfo=0";

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let directory = cache::root().join("fuzz-guided");
    let fuzzer = build(&directory)?;
    if options.prepare {
        return Ok(true);
    }
    let kinds: Vec<_> = KINDS.into_iter().filter(|(name, _)| options.selects(name)).collect();
    let verdicts = in_parallel(&kinds, options.jobs, |&(name, kind)| {
        let seeds = seeds(options, backend, name, kind)?;
        let directory = directory.join(format!("{name}-{}", options.seed));
        Campaign { options, name, fuzzer: &fuzzer, seeds, directory }.run()
    });
    verdicts.into_iter().try_fold(true, |all, verdict| Ok(verdict? && all))
}

fn build(directory: &Path) -> Result<PathBuf> {
    // With a target named, build scripts get no counters.
    let triple = "x86_64-unknown-linux-gnu";
    let status = std::process::Command::new("cargo")
        .args(["rustc", "--package", "lanewright-fuzzer", "--crate-type", "staticlib"])
        .args(["--target", triple, "--target-dir"])
        .arg(directory.join("build"))
        .env("RUSTFLAGS", COUNTERS)
        .current_dir(cache::repository())
        .status()?;
    if !status.success() {
        return Err("cannot build the fuzzer".into());
    }
    let library = directory.join(format!("build/{triple}/debug/liblanewright_fuzzer.a"));
    cache::entry("fuzz-guided/fuzzer", fs::metadata(&library)?.modified()?, |program| {
        let link = Command::new("clang-22").args(["-fsanitize=fuzzer", "-fuse-ld=lld"]);
        link.arg("-Wl,-u,LLVMFuzzerTestOneInput").arg(&library).output(program).run().map(drop)
    })
}

/// The cases, and the smaller of LLVM's tests, as inputs of this kind for every target.
fn seeds(options: &Options, backend: &Backend, name: &str, kind: Kind) -> Result<PathBuf> {
    cache::entry(&format!("fuzz-guided/seeds/{name}"), BORROWED_PER_TARGET, |seeds| {
        fs::create_dir(seeds)?;
        let (work, random) = (tempfile::tempdir()?, &mut Random::new(1));
        let (work, source) = (work.path(), work.path().join("source.ll"));
        for target in TARGETS {
            let mut inputs = Vec::new();
            for (path, flags) in llvm_tests::own_files(&Options { target, ..options.clone() })? {
                let text = without_comments(&path)?;
                inputs.extend((text.len() <= MOST_SOURCE_BYTES).then_some((text, flags)));
            }
            while inputs.len() > BORROWED_PER_TARGET {
                inputs.swap_remove(random.below(inputs.len()));
            }
            for path in sources(target)? {
                let level = &target.feature_levels[random.below(target.feature_levels.len())];
                let flags = level.flags.iter().map(|&flag| flag.into()).collect();
                inputs.push((without_comments(&path)?, flags));
            }
            for (number, (text, flags)) in inputs.into_iter().enumerate() {
                fs::write(&source, text)?;
                let (level, pass) = (random.pick(&Level::EVERY), random.pick(&PASSES));
                let backend = backend.with_flags(flags.clone());
                let file = convert(&backend, target, kind, &source, level, pass, work);
                let Some(file) = file.ok().filter(|file| file.len() < MOST_BYTES) else { continue };
                let first = match kind {
                    Kind::Assembly => "as".into(),
                    Kind::MachineIr => format!("-start-before={pass} -stop-before={pass}"),
                    _ => level.flag(),
                };
                let output = random.pick(&["obj", "obj", "asm"]);
                let (flags, triple) = (flags.join(" "), target.triple);
                let arguments = format!("{first} {flags} -mtriple={triple} -filetype={output}\n");
                let seed = seeds.join(format!("{}-{number}", target.name));
                fs::write(seed, [arguments.as_bytes(), &file].concat())?;
            }
        }
        Ok(())
    })
}

fn without_comments(path: &Path) -> Result<String> {
    let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(';'));
    Ok(lines.map(|line| format!("{line}\n")).collect())
}

struct Campaign<'a> {
    options: &'a Options,
    name: &'a str,
    fuzzer: &'a Path,
    seeds: PathBuf,
    directory: PathBuf,
}

impl Campaign<'_> {
    /// Says whether there is no fault.
    fn run(&self) -> Result<bool> {
        let [corpus, faults, ledger] =
            ["corpus", "faults", "spent"].map(|it| self.directory.join(it));
        [&corpus, &faults].into_iter().try_for_each(fs::create_dir_all)?;
        let spent = fs::read_to_string(&ledger).unwrap_or_default();
        let mut spent = spent.split_whitespace().map(|number| number.parse().unwrap_or(0));
        let (mut seconds, mut mutants) = (spent.next().unwrap_or(0), spent.next().unwrap_or(0));
        while let left @ 1.. = (60 * self.options.minutes as u64).saturating_sub(seconds) {
            self.try_again(&faults)?;
            let seed = cache::fingerprint((self.options.seed, mutants)) as u32;
            let round = self.command(&faults).args([
                format!("-seed={seed}"),
                format!("-max_len={MOST_BYTES}"),
                format!("-max_total_time={}", left.min(ROUND_SECONDS)),
            ]);
            let finished = round.arg(&corpus).arg(&self.seeds).attempt()?;
            let count = finished.stderr.rsplit_once("stat::number_of_executed_units:");
            let count = count.and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
            (seconds, mutants) = (seconds + finished.cpu.as_secs(), mutants + count.unwrap_or(0));
            fs::write(&ledger, format!("{seconds} {mutants}\n"))?;
            if count.is_none() {
                finished.successful()?;
            }
        }
        self.try_again(&faults)?;
        let found = inputs_in(&faults)?;
        for input in &found {
            let message = fs::read_to_string(input.with_extension("txt")).unwrap_or_default();
            println!("FAIL {}: {}", input.display(), message.replace('\n', " "));
        }
        let (name, minutes) = (self.name, seconds / 60);
        println!("{name}: {mutants} mutants in {minutes} minutes, {} faults", found.len());
        Ok(found.is_empty())
    }

    /// Leaves only the faults that still show.
    fn try_again(&self, faults: &Path) -> Result {
        for input in inputs_in(faults)? {
            let aside = self.directory.join("again");
            fs::rename(&input, &aside)?;
            let _ = fs::remove_file(input.with_extension("txt"));
            // The fuzzer keeps a panic's input itself.
            if !self.command(faults).arg(&aside).attempt()?.status.success() {
                fs::rename(&aside, &input)?;
            }
        }
        Ok(())
    }

    /// libFuzzer writes the input of a crash, a hang or too much memory to its working directory.
    fn command(&self, faults: &Path) -> Command {
        Command::new(self.fuzzer)
            .args(["-verbosity=0", "-print_final_stats=1", "-print_funcs=0", "-reload=0"])
            // The fuzzer limits CPU time itself. With so many counters, entropy would take half of it.
            .args(["-timeout=0", "-report_slow_units=100000", "-entropic=0", "-use_counters=0"])
            .arg(format!("-rss_limit_mb={}", MEMORY_BYTES >> 20))
            .memory_bytes(2 * MEMORY_BYTES)
            .cpu_seconds(2 * ROUND_SECONDS)
            .directory(faults)
    }
}

fn inputs_in(faults: &Path) -> Result<Vec<PathBuf>> {
    let files = fs::read_dir(faults)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let mut inputs: Vec<_> = files.into_iter().filter(|path| path.extension().is_none()).collect();
    inputs.sort();
    Ok(inputs)
}
