//! Checks the calling convention against gcc, over random signatures and in both directions.
//!
//! Signatures are compiled in batches. A batch depends only on the seed and its own number, so a
//! failure reproduces by itself.

mod source;
mod types;

use crate::backend::Backend;
use crate::options::Options;
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{FeatureLevel, Level, Linker, Target};
use crate::{Result, cache};
use source::Sources;
use std::fs;
use std::path::{Path, PathBuf};

const BATCH: usize = 20;

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let Options { target, seed, count, .. } = *options;
    let mut tests = Vec::new();
    for (batch, first) in (0..count).step_by(BATCH).enumerate() {
        let random = Random::new(cache::fingerprint((seed, batch)));
        let Sources { caller, callee } = source::generate(target, random, BATCH.min(count - first));
        for level in options.levels() {
            for (role, ours, gccs) in [("caller", &caller, &callee), ("callee", &callee, &caller)] {
                let name = format!("batch-{batch}/{level}/{role}");
                if level == Level::O2 && target.vector_lengths().is_some() {
                    let name = format!("batch-{batch}/{level}-scalable/{role}");
                    tests.push((name, (level, true, ours.clone(), gccs.clone())));
                }
                tests.push((name, (level, false, ours.clone(), gccs.clone())));
            }
        }
    }

    let suite = Suite { task: format!("abi --seed {seed} --count {count}"), options, backend };
    suite.run(tests, |(level, is_scalable, ours, gccs), work| {
        let (flags, lengths) = target.vector_lengths().filter(|_| *is_scalable).unwrap_or_default();
        let (source, bitcode) = (work.join("ours.c"), work.join("ours.bc"));
        fs::write(&source, ours)?;
        fs::write(work.join("gcc.c"), gccs)?;
        // Both sides must have the same vector registers.
        let registers = (target.name == "armv7").then_some("-mfpu=neon");
        target.clang(*level).args(flags).args(registers).arg(source).output(&bitcode).run()?;
        let partner = gcc_object(target, gccs)?;
        let check = |backend: &Backend, work: &Path| {
            check(target, backend, *level, &lengths, &bitcode, &partner, work)
        };
        check(backend, work).map(|()| Verdict::Passed).map_err(|error| {
            let llc_work = work.join("llc");
            let llc_fails =
                fs::create_dir(&llc_work).is_ok() && check(&Backend::llc(), &llc_work).is_err();
            let note =
                if llc_fails { "\nllc-22 fails too, so clang and gcc may disagree" } else { "" };
            format!("{error}{note}").into()
        })
    })
}

/// Optimised, so that gcc's side keeps values in callee-saved registers.
fn gcc_object(target: &Target, source: &str) -> Result<PathBuf> {
    let gcc = target.gcc().args(["-O1", "-c"]);
    let name = format!("abi/{}/{:016x}.o", target.name, cache::fingerprint(source));
    cache::entry(&name, gcc.to_string(), |object| {
        let file = object.with_extension("c");
        fs::write(&file, source)?;
        gcc.arg(file).output(object).run().map(drop)
    })
}

fn check(
    target: &Target,
    backend: &Backend,
    level: Level,
    lengths: &[&FeatureLevel],
    bitcode: &Path,
    partner: &PathBuf,
    work: &Path,
) -> Result {
    let object = backend.object(target, None, level, None, bitcode, work)?;
    let executable = work.join("test");
    target.link(Linker::Gnu, &[&object, partner], &executable).run()?;
    let plain = lengths.is_empty().then(|| target.execute(&executable));
    let mut runs = lengths.iter().map(|length| length.emulate(&executable)).chain(plain);
    runs.try_for_each(|command| command.run().map(drop))
}
