//! The test suites of well-known crates, with their code and their dependencies' compiled by the
//! back end.
//!
//! rustc is told to write bitcode and to link through this program, which compiles whatever
//! bitcode the link would read. The standard library stays as it was shipped.

use crate::backend::Backend;
use crate::corpus::fetch_crate;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::Level;
use crate::{Result, cache};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The argument by which this program knows that it is the linker. The back end and the level follow.
pub const AS_LINKER: &str = "--link-with-backend=";

const CRATES: [(&str, &str); 5] = [
    ("memchr", "2.8.4"),
    ("hashbrown", "0.16.1"),
    ("serde_json", "1.0.157"),
    ("regex", "1.13.2"),
    ("sha2", "0.10.9"),
];

/// Naming it keeps the flags away from build scripts and procedural macros.
const HOST: &str = "x86_64-unknown-linux-gnu";
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

fn profile(level: Level) -> &'static str {
    if level == Level::O0 { "dev" } else { "release" }
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let test = |level: Level| CRATES.map(|it| (format!("{}/{level}", it.0), (it, level)));
    let tests = options.levels().into_iter().flat_map(test).collect();
    let suite = Suite { task: "rust".into(), options, backend };
    suite.run(tests, |&((package, version), level), work| {
        // A link to the back end gives the flags, and so cargo's work, a name that does not change.
        let home = cache::root().join(format!("rust/{level}"));
        let (linker, compiler) = (home.join("linker"), home.join("backend"));
        let source = fetch_crate(package, version)?;
        cache::entry(&format!("rust/{level}/backend"), backend.identity(), |link| {
            fs::copy(env::current_exe()?, &linker)?;
            Ok(std::os::unix::fs::symlink(&backend.path, link)?)
        })?;
        let mut flags = format!(
            "-Clinker-plugin-lto -Clinker={} -Clink-arg={AS_LINKER}{},{level} --cap-lints=allow",
            linker.display(),
            compiler.display()
        );
        if level == Level::O2 {
            // Writing bitcode would otherwise leave out the vectorisers.
            flags += " -Cpasses=thinlto<O3>";
        }
        // A copy, so that it is in no workspace and its tests are linked again.
        let project = work.join(package);
        Command::new("cp").arg("-r").arg(source).arg(&project).run()?;
        let manifest = project.join("Cargo.toml");
        fs::write(&manifest, fs::read_to_string(&manifest)? + "\n[workspace]\n")?;
        // The package of regex leaves out the corpus of its fuzzer, with the module that reads it.
        if package == "regex" {
            fs::write(project.join("tests/fuzz.rs"), "")?;
        }
        let finished = Command::new("env")
            .arg(format!("RUSTFLAGS={flags}"))
            .args(["CARGO_INCREMENTAL=0", "cargo", "test", "--quiet", "--tests", "--target", HOST])
            .args(["--profile", profile(level), "--target-dir"])
            .arg(home.join("target"))
            .directory(&project)
            .cpu_seconds(3000)
            .run()?;
        let counts =
            finished.stdout.lines().filter_map(|line| line.strip_prefix("test result: ok. "));
        let passed: usize =
            counts.filter_map(|rest| rest.split(' ').next()?.parse::<usize>().ok()).sum();
        println!("{package}/{level}: {passed} of its tests pass");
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

/// Does what `cc` would with these arguments, once their bitcode is compiled.
pub fn link(arguments: Vec<String>) -> Result<bool> {
    let setting = arguments.iter().find_map(|word| word.strip_prefix(AS_LINKER)?.rsplit_once(','));
    let (path, level) = setting.ok_or("no back end is named")?;
    let backend = Backend::find(Some(Path::new(path)))?;
    let level = if level == "O0" { Level::O0 } else { Level::O2 };
    let scratch = tempfile::tempdir()?;
    let mut cc = Command::new("cc");
    for (position, word) in arguments.iter().enumerate() {
        let own = scratch.path().join(position.to_string());
        if word.starts_with(AS_LINKER) || word.starts_with("-Wl,-plugin-opt") {
            continue;
        } else if word.ends_with(".rlib") && !word.contains("/rustlib/") {
            cc = cc.arg(compile_library(&backend, level, Path::new(word))?);
        } else if word.ends_with(".o") && fs::read(word)?.starts_with(BITCODE_MAGIC) {
            backend.checked(level, 1, Path::new(word), &own).run()?;
            cc = cc.arg(own);
        } else {
            cc = cc.arg(word);
        }
    }
    cc.run().map(|_| true)
}

/// An archive of the objects that the library's members are, or become.
fn compile_library(backend: &Backend, level: Level, library: &Path) -> Result<PathBuf> {
    let name = format!("rust/{level}/compiled/{}.a", cache::stem(library));
    cache::entry(&name, (backend.identity(), fs::metadata(library)?.modified()?), |archive| {
        let members = archive.with_extension("members");
        fs::create_dir(&members)?;
        Command::new("ar").arg("x").arg(library).directory(&members).run()?;
        let objects = cache::files_in(&members, &["o"])?;
        for object in &objects {
            if fs::read(object)?.starts_with(BITCODE_MAGIC) {
                backend.checked(level, 1, object, object).run()?;
            }
        }
        Command::new("ar").arg("rcs").arg(archive).args(objects).run().map(drop)
    })
}
