//! Runs each file in `tests/passes/PASS/` through that pass, and compares what the command prints
//! with the `.expected` file beside it. `cargo xtask bless` rewrites those.
//!
//! Machine IR goes through the one pass, LLVM IR through all up to it. A first line of the form
//! `; flags: -O0` adds flags.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let mut trials = Vec::new();
    for file in entries(&root).iter().flat_map(|directory| entries(directory)) {
        if file.extension().is_some_and(|extension| extension == "ll" || extension == "mir") {
            let name = file.strip_prefix(&root).unwrap().display().to_string();
            trials.push(Trial::test(name, move || run(&file)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn run(file: &Path) -> Result<(), Failed> {
    let directory = file.parent().unwrap();
    let pass = directory.file_name().unwrap().display();
    let source = fs::read_to_string(file)?;
    let flags =
        source.lines().next().and_then(|line| line.strip_prefix("; flags:")).unwrap_or_default();
    let is_machine_ir = file.extension().is_some_and(|extension| extension == "mir");
    let output = Command::new(env!("CARGO_BIN_EXE_lanewright"))
        .current_dir(directory)
        .arg(file.file_name().unwrap())
        .arg(format!("-{}={pass}", if is_machine_ir { "run-pass" } else { "stop-after" }))
        // Expectations must not depend on the host.
        .args((!source.contains("triple")).then_some("-mtriple=x86_64-unknown-linux-gnu"))
        .args(["-verify-machineinstrs", "-o", "-"])
        .args(flags.split_whitespace())
        .output()?;
    let actual = String::from_utf8([output.stdout, output.stderr].concat())?;
    if !matches!(output.status.code(), Some(0 | 1)) || actual.contains("error: bad machine code") {
        return Err(format!("{}\n{actual}", output.status).into());
    }

    let path = file.with_extension("expected");
    let expected = fs::read_to_string(&path).unwrap_or_default();
    if actual == expected {
        return Ok(());
    } else if env::var_os("LANEWRIGHT_BLESS").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let same = actual.lines().zip(expected.lines()).take_while(|(new, old)| new == old).count();
    let excerpt = |text: &str| text.lines().skip(same).take(8).collect::<Vec<_>>().join("\n");
    let (line, expected, actual) = (same + 1, excerpt(&expected), excerpt(&actual));
    Err(format!(
        "{}:{line} differs; if that is right, run `cargo xtask bless`\n\
         --- expected\n{expected}\n--- actual\n{actual}",
        path.display()
    )
    .into())
}
