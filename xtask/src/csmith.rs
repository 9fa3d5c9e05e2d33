//! Csmith's random C programs, which must print the checksum that gcc's build prints.
//!
//! A test is one program, compiled at every level from optimised and from unoptimised IR.

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, Target};
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

const HEADERS: &str = "-I/usr/include/csmith";
const SAMPLE: usize = 2;
/// About one program in ten never ends. The others take milliseconds.
const REFERENCE_SECONDS: u64 = 1;

/// The files of a program's cache entry. Only the source is there if gcc's build does not end.
const SOURCE: &str = "in.c";
const EXPECTED: &str = "expected";
const UNOPTIMISED: &str = "unoptimised.bc";
const OPTIMISED: &str = "optimised.bc";

/// Programs take these in turn.
const STYLES: [&[&str]; 3] = [
    &["--max-funcs", "4"],
    &["--max-funcs", "6", "--no-volatiles", "--max-block-depth", "4"],
    &["--max-funcs", "3", "--no-pointers", "--max-expr-complexity", "15"],
];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, count) = (options.target, if options.sample { SAMPLE } else { options.count });
    let tests = (0..count).map(|index| {
        // Csmith's seeds have 32 bits.
        (index.to_string(), cache::fingerprint((options.seed, index, target.name)) as u32)
    });
    let task = format!("csmith --seed {} --count {count}", options.seed);
    Suite { task, options, backend }.run(tests.collect(), |&seed, work| {
        let entry = prepare(target, seed)?;
        let Ok(expected) = fs::read_to_string(entry.join(EXPECTED)) else {
            return Ok(Verdict::NoBaseline);
        };
        for input in [OPTIMISED, UNOPTIMISED].map(|name| entry.join(name)) {
            for level in options.level.map_or(Level::EVERY.into(), |level| vec![level]) {
                let check = |backend: &Backend, work: &Path| -> Result {
                    let object = backend.object(target, None, level, None, &input, work)?;
                    let printed = output_of(target, &object)?.run()?.stdout;
                    if printed == expected {
                        return Ok(());
                    }
                    Err(format!("it printed {printed:?}, not {expected:?}").into())
                };
                if let Err(error) = check(backend, work) {
                    // Then clang and gcc disagree on what the program means.
                    if check(&Backend::llc(), tempfile::tempdir()?.path()).is_err() {
                        return Ok(Verdict::NoBaseline);
                    }
                    return Err(format!("{error}\nat -{level}, from {}", input.display()).into());
                }
            }
        }
        Ok(Verdict::Passed)
    })
}

/// Links `object`, and gives the command that runs it.
fn output_of(target: &Target, object: &PathBuf) -> Result<Command> {
    let executable = object.with_extension("");
    target.link(target.quickest_linker, &[object], &executable).run()?;
    Ok(target.execute(&executable))
}

fn prepare(target: &Target, seed: u32) -> Result<PathBuf> {
    let csmith = Command::new("csmith").args(["--no-argc", "--seed", &seed.to_string()]);
    let csmith = csmith.args(STYLES[seed as usize % STYLES.len()]);
    let unoptimised = target.clang(Level::O0).args(["-Xclang", "-disable-O0-optnone"]);
    // Inlining lets clang compute much of a program itself.
    let inlining = seed.is_multiple_of(2).then_some("-fno-inline-functions");
    let optimised = target.clang(Level::O2).args(inlining);
    let recipe = [&csmith, &unoptimised, &optimised].map(Command::to_string);
    cache::entry(&format!("csmith/{}/{seed}", target.name), recipe, |entry| {
        fs::create_dir(entry)?;
        let (source, object) = (entry.join(SOURCE), entry.with_file_name("gcc.o"));
        // Csmith leaves a file in its working directory.
        csmith.output(&source).directory(entry).run()?;
        target.gcc().args(["-c", HEADERS]).arg(&source).output(&object).run()?;
        let reference = output_of(target, &object)?.cpu_seconds(REFERENCE_SECONDS).attempt()?;
        if reference.stalled {
            return Err("the machine is too busy to tell whether the program ends".into());
        } else if !reference.status.success() {
            return Ok(());
        }
        for (clang, name) in [(unoptimised, UNOPTIMISED), (optimised, OPTIMISED)] {
            let clang = clang.args([HEADERS, "-Wno-incompatible-pointer-types"]);
            clang.arg(&source).output(&entry.join(name)).run()?;
        }
        Ok(fs::write(entry.join(EXPECTED), reference.stdout)?)
    })
}
