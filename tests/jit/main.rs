//! The builder, the JIT and `lanewright run`, as their users meet them.
//!
//! For another host, give cargo a runner and put the same command in `LANEWRIGHT_RUNNER`.

#![allow(unsafe_code)]
#![expect(clippy::undocumented_unsafe_blocks, reason = "each calls a module that stands beside it")]

mod builder;
mod loading;
mod run;
mod threads;

use std::path::{Path, PathBuf};
use std::process::Command;

use lanewright::jit::{Code, Jit};
use lanewright::{OptLevel, Options};

/// As the first line of a case names it.
const HOST: &str = if cfg!(target_arch = "arm") { "armv7" } else { std::env::consts::ARCH };

fn jit() -> Jit {
    let mut options = Options::default();
    options.level = OptLevel::None;
    Jit::new(options)
}

fn load(module: impl AsRef<[u8]>) -> Code {
    unsafe { jit().load(module.as_ref()) }.unwrap_or_else(|error| panic!("{error}"))
}

/// Calls a function that takes nothing and gives an `i32`.
fn call(code: &Code, name: &str) -> i32 {
    unsafe { code.function::<extern "C" fn() -> i32>(name).unwrap()() }
}

fn source(name: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// For the architecture that this test was built for.
fn clang() -> Command {
    let mut clang = Command::new("clang-22");
    clang.arg(match std::env::consts::ARCH {
        "arm" => "--target=armv7-linux-gnueabihf".into(),
        architecture => format!("--target={architecture}-linux-gnu"),
    });
    clang
}

/// The bitcode of a C or C++ file under `tests`.
fn bitcode(name: impl AsRef<Path>, flags: &str) -> Vec<u8> {
    let mut clang = clang();
    clang.args(["-c", "-emit-llvm", "-o", "-"]).args(flags.split_whitespace()).arg(source(name));
    let output = clang.output().expect("clang-22 is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
