//! Runs GCC's `c-torture/execute` tests, and those of its vectoriser that are programs. A test must
//! pass wherever it passes with llc-22.

use crate::backend::Backend;
use crate::options::Options;
use crate::process::{Command, Finished};
use crate::suite::{self, Suite, Verdict};
use crate::target::{Level, Target};
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

/// Installed by Debian's `gcc-12-source`.
const ARCHIVE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";

/// The sample is chosen by a hash of the name, so it holds about one test in this many.
const SAMPLE_ONE_IN: u64 = 5;

/// gcc 12's default dialect, in which these are only warnings.
const OLD_C: &[&str] = &[
    "-std=gnu17",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-incompatible-function-pointer-types",
    "-Wno-incompatible-pointer-types",
    "-Wno-int-conversion",
    "-Wno-return-mismatch",
];

/// The options in a test's `dg-options` that change its meaning and that clang knows.
const HONOURED_OPTIONS: &[&str] = &[
    "-fgnu89-inline",
    "-finstrument-functions",
    "-fno-builtin",
    "-fno-inline",
    "-fno-strict-",
    "-fwrapv",
    "-std=",
];

/// The files of a test's cache entry. The marker is there only if llc's build passes.
const BITCODE: &str = "in.bc";
const PASSES: &str = "passes-with-llc";

struct Test {
    name: String,
    source: PathBuf,
    level: Level,
    /// Whether clang uses scalable vectors, and the program runs at several lengths.
    is_scalable: bool,
    /// More flags for clang.
    flags: Vec<&'static str>,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let target = options.target;
    let tests = list(options)?.into_iter().map(|test| (test.name.clone(), test)).collect();
    Suite { task: "torture".into(), options, backend }.run(tests, |test, work| {
        let Some(bitcode) = test.bitcode_if_llc_passes(target)? else {
            return Ok(Verdict::NoBaseline);
        };
        let object = work.join("out.o");
        backend.checked(test.level, 1, &bitcode, &object).run()?;
        for step in link_and_execute(target, &object, test.is_scalable) {
            match step.run() {
                Ok(_) => {}
                Err(_) if is_undefined(&bitcode)? => return Ok(Verdict::NoBaseline),
                Err(error) => return Err(format!("{error}\nfrom {}", bitcode.display()).into()),
            }
        }
        Ok(Verdict::Passed)
    })
}

/// Fills the cache with bitcode and llc's results, which needs no back end.
pub fn prepare(options: &Options) -> Result<bool> {
    let mut tests = list(options)?;
    tests.retain(|test| options.selects(&test.name));
    let baselines = suite::in_parallel(&tests, options.jobs, |test| {
        test.bitcode_if_llc_passes(options.target).inspect_err(|e| println!("{}: {e}", test.name))
    });
    let passing = baselines.iter().flatten().flatten().count();
    println!("{passing} of {} pass with llc-22", tests.len());
    Ok(baselines.iter().all(Result::is_ok))
}

/// A broken tool would otherwise make every test look like one that llc fails.
fn check_tools(target: &Target) -> Result {
    let work = tempfile::tempdir()?;
    let [source, bitcode, object] = ["in.c", BITCODE, "llc.o"].map(|name| work.path().join(name));
    fs::write(&source, "#include <stdlib.h>\nint main() { exit(0); }\n")?;
    target.clang(Level::O0).args(OLD_C).arg(source).output(&bitcode).run()?;
    Backend::llc().command(Level::O0, 1, &bitcode, &object).run()?;
    link_and_execute(target, &object, false).iter().try_for_each(|step| step.run().map(drop))
}

/// The files of `directory` in GCC's test suite.
fn unpack(name: &str, directory: &str) -> Result<PathBuf> {
    cache::entry(&format!("sources/{name}"), ARCHIVE, |root| {
        if !Path::new(ARCHIVE).exists() {
            return Err(format!("{ARCHIVE} is missing: install gcc-12-source").into());
        }
        fs::create_dir(root)?;
        let members = ["--strip-components=5", "--wildcards", &format!("*/{directory}/*")];
        Command::new("tar").args(["-xJf", ARCHIVE]).args(members).directory(root).run().map(drop)
    })
}

fn list(options: &Options) -> Result<Vec<Test>> {
    check_tools(options.target)?;
    let mut tests = torture_tests(options)?;
    if !options.sample {
        tests.extend(vectoriser_tests(options.target)?);
    }
    Ok(tests)
}

/// They get scalable vectors where the target has them, and otherwise AVX2 or NEON.
fn vectoriser_tests(target: &Target) -> Result<Vec<Test>> {
    let is_scalable = target.vector_lengths().is_some();
    let fixed = target.feature_levels.iter().find(|it| ["x86-64-v3", "neon"].contains(&it.name));
    let mut tests = Vec::new();
    for source in cache::files_in(&unpack("gcc-vect", "gcc.dg/vect")?, &["c"])? {
        let (stem, text) = (cache::stem(&source), fs::read(&source)?);
        if !String::from_utf8_lossy(&text).contains("check_vect") {
            continue;
        }
        // Without inlining, clang cannot compute the results itself.
        let mut flags = vec!["-fno-inline-functions", "-fopenmp-simd"];
        flags.extend(stem.starts_with("fast-math-").then_some("-ffast-math"));
        flags.extend(stem.starts_with("wrapv-").then_some("-fwrapv"));
        flags.extend(fixed.iter().flat_map(|level| level.clang_flags));
        let name = format!("vect/{stem}/O2");
        tests.push(Test { name, source, level: Level::O2, is_scalable, flags });
    }
    Ok(tests)
}

fn torture_tests(options: &Options) -> Result<Vec<Test>> {
    let root = unpack("gcc-torture", "gcc.c-torture/execute")?;
    let mut tests = Vec::new();
    for folder in ["", "ieee/"] {
        for source in cache::files_in(&root.join(folder), &["c"])? {
            let stem = format!("{folder}{}", cache::stem(&source));
            if options.sample && !cache::fingerprint(&stem).is_multiple_of(SAMPLE_ONE_IN) {
                continue;
            }
            for level in options.levels() {
                let vectorises = level == Level::O2
                    && !options.sample
                    && options.target.vector_lengths().is_some();
                for is_scalable in [false].into_iter().chain(vectorises.then_some(true)) {
                    let name =
                        format!("{stem}/{level}{}", if is_scalable { "-scalable" } else { "" });
                    let (source, flags) = (source.clone(), Vec::new());
                    tests.push(Test { name, source, level, is_scalable, flags });
                }
            }
        }
    }
    Ok(tests)
}

impl Test {
    fn bitcode_if_llc_passes(&self, target: &Target) -> Result<Option<PathBuf>> {
        let source = String::from_utf8_lossy(&fs::read(&self.source)?).into_owned();
        let (flags, _) = target.vector_lengths().filter(|_| self.is_scalable).unwrap_or_default();
        let clang = target.clang(self.level).args(OLD_C).args(flags).args(&self.flags);
        let clang = clang.args(requested_options(&source));
        let name = format!("torture/{}/{}", target.name, self.name);
        let entry = cache::entry(&name, clang.to_string(), |entry| {
            fs::create_dir(entry)?;
            let (bitcode, object) = (entry.join(BITCODE), entry.with_file_name("llc.o"));
            let compile = [
                clang.clone().arg(&self.source).output(&bitcode),
                Backend::llc().command(self.level, 1, &bitcode, &object),
            ];
            for step in
                compile.into_iter().chain(link_and_execute(target, &object, self.is_scalable))
            {
                match step.attempt()? {
                    Finished { status, .. } if status.success() => {}
                    // The machine may be at fault, so this verdict is not kept.
                    Finished { stalled: true, .. } => return Err(format!("`{step}` hung").into()),
                    failed => return Ok(fs::write(entry.join("log"), failed.stderr)?),
                }
            }
            Ok(fs::write(entry.join(PASSES), "")?)
        })?;
        Ok(entry.join(PASSES).exists().then(|| entry.join(BITCODE)))
    }
}

fn link_and_execute(target: &Target, object: &PathBuf, is_scalable: bool) -> Vec<Command> {
    let executable = object.with_extension("");
    let mut steps = vec![target.link(target.quickest_linker, &[object], &executable)];
    match target.vector_lengths().filter(|_| is_scalable) {
        Some((_, levels)) => steps.extend(levels.iter().map(|level| level.emulate(&executable))),
        None => steps.push(target.execute(&executable)),
    }
    steps
}

fn requested_options(source: &str) -> impl Iterator<Item = &str> {
    (source.lines())
        .filter(|line| line.contains("dg-options") || line.contains("dg-additional-options"))
        .flat_map(|line| line.split([' ', '"']))
        .filter(|word| HONOURED_OPTIONS.iter().any(|prefix| word.starts_with(prefix)))
}

fn text_of(bitcode: &Path) -> Result<String> {
    Ok(Command::new("llvm-dis-22").arg(bitcode).args(["-o", "-"]).run()?.stdout)
}

/// Whether all of `main` is `unreachable`. llc's code then passes by running into the next function.
fn is_undefined(bitcode: &Path) -> Result<bool> {
    let text = text_of(bitcode)?;
    let mut main =
        text.lines().skip_while(|line| !(line.starts_with("define") && line.contains("@main(")));
    Ok(main.nth(1) == Some("  unreachable"))
}
