//! Damages valid inputs at random, and gives them to the back end under caps on time and memory.
//! It must compile each or refuse it with an error.
//!
//! A test is a run of mutants of one kind of input. LLVM IR that is still valid goes through every
//! pass. Machine IR is only read, verified and printed, since the passes trust more of it than the
//! verifier checks.

pub mod guided;

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, Target};
use crate::{Result, cache, cases};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use xtask::damage;

const MUTANTS_PER_TEST: usize = 50;
const SAMPLE: usize = 100;
const CPU_SECONDS: u64 = 10;
const MEMORY_BYTES: u64 = 2 << 30;
/// Small inputs give more mutants in the same time.
const MOST_BYTES: u64 = 24 << 10;

/// One for each stage of machine IR.
const PASSES: [&str; 6] = [
    "combiner",
    "regbankselect",
    "instruction-select",
    "regalloc",
    "frame-lowering",
    "branch-folder",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Bitcode,
    MachineIr,
    Assembly,
}

const KINDS: [(&str, Kind); 4] = [
    ("text", Kind::Text),
    ("bitcode", Kind::Bitcode),
    ("machine-ir", Kind::MachineIr),
    ("assembly", Kind::Assembly),
];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, count) = (options.target, if options.sample { SAMPLE } else { options.count });
    let sources = sources(target)?;
    let mut tests = Vec::new();
    for (name, kind) in KINDS {
        for index in 0..count.div_ceil(MUTANTS_PER_TEST) {
            let seed = cache::fingerprint((options.seed, target.name, name, index));
            tests.push((format!("{name}/{index}"), (kind, seed)));
        }
    }
    let (tried, accepted) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let task = format!("fuzz --seed {} --count {count}", options.seed);
    let passed = Suite { task, options, backend }.run(tests, |&(kind, seed), work| {
        let random = &mut Random::new(seed);
        let (source, input) = (&sources[random.below(sources.len())], work.join("in"));
        let (level, pass) = (random.pick(&Level::EVERY), random.pick(&PASSES));
        let original = convert(backend, target, kind, source, level, pass, work)?;
        let command = match kind {
            Kind::Assembly => {
                Command::new(&backend.path).arg("as").arg(&input).args(["-o", "out.o"])
            }
            Kind::MachineIr => backend
                .command(level, 1, &input, &work.join("out.s"))
                .args(["start", "stop"].map(|edge| format!("-{edge}-before={pass}"))),
            _ => backend.checked(level, 1, &input, &work.join("out.o")),
        };
        let command = command.arg(format!("-mtriple={}", target.triple)).directory(work);
        let command = command.cpu_seconds(CPU_SECONDS).memory_bytes(MEMORY_BYTES);
        fs::write(&input, &original)?;
        command.run()?;
        for _ in 0..MUTANTS_PER_TEST {
            let mut bytes = original.clone();
            for _ in 0..random.pick(&[1, 1, 1, 2, 4]) {
                match kind {
                    _ if random.one_in(10) => damage::bytes(&mut bytes, random),
                    Kind::Bitcode if random.one_in(2) => damage::bytes(&mut bytes, random),
                    Kind::Bitcode => damage::records(&mut bytes, &[], random),
                    _ => damage::text(&mut bytes, random),
                }
            }
            fs::write(&input, bytes)?;
            tried.fetch_add(1, Relaxed);
            let finished = command.attempt()?;
            if finished.refusal().is_none() {
                finished.successful()?;
                accepted.fetch_add(1, Relaxed);
            }
        }
        Ok(Verdict::Passed)
    })?;
    println!("{} mutants, of which {} are accepted", tried.into_inner(), accepted.into_inner());
    Ok(passed)
}

/// The cases that run at this target's baseline, as text. Those in C have debug information.
fn sources(target: &Target) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for path in cache::files_in(&cache::repository().join("tests/cases"), &["ll", "c", "cpp"])? {
        let text = fs::read_to_string(&path)?;
        let targets = cases::header(&text, "targets:");
        if targets.is_some_and(|listed| !listed.iter().any(|it| it == target.name)) {
            continue;
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            sources.extend((text.len() as u64 <= MOST_BYTES).then_some(path));
            continue;
        }
        let flags = cases::header(&text, "flags:").unwrap_or_default();
        let clang = target.clang(Level::O1).args(["-g", "-S"]).args(flags);
        let name = format!("fuzz/{}/{}.ll", target.name, cache::stem(&path));
        let make = |ir: &Path| clang.clone().arg(&path).output(ir).run().map(drop);
        sources.push(cache::entry(&name, (clang.to_string(), &text), make)?);
    }
    Ok(sources)
}

/// `source` as this kind of input.
fn convert(
    backend: &Backend,
    target: &Target,
    kind: Kind,
    source: &Path,
    level: Level,
    pass: &str,
    work: &Path,
) -> Result<Vec<u8>> {
    let output = work.join("original.s");
    let compile = backend.command(level, 1, source, &output);
    let compile = compile.arg(format!("-mtriple={}", target.triple));
    match kind {
        Kind::Text => return Ok(fs::read(source)?),
        Kind::Bitcode => Command::new("llvm-as-22").arg(source).output(&output),
        Kind::MachineIr => compile.arg(format!("-stop-before={}", pass)),
        Kind::Assembly => compile,
    }
    .run()?;
    Ok(fs::read(output)?)
}
