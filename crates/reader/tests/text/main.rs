//! IR text: that it means what LLVM takes it to mean, what its errors say, and what damage does.

mod agreement;
mod damage;
mod errors;
mod facts;
mod spellings;

use std::io::Write;
use std::process::{Command, Stdio};

const PROGRAM_C: &str = include_str!("../bitcode/program.c");
const FEATURES_LL: &str = include_str!("../bitcode/features.ll");
const HANDWRITTEN_LL: &str = include_str!("handwritten.ll");
const TYPED_POINTERS_LL: &str = include_str!("typed-pointers.ll");
const OLDEST_LL: &str = include_str!("oldest.ll");

/// Runs a tool from standard input to standard output.
fn filter(tool: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut child = Command::new(tool)
        .args(arguments)
        .args(["-", "-o", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("the tests need {tool}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{tool} refused its input");
    output.stdout
}

fn compile(version: u32, flags: &[&str]) -> Vec<u8> {
    let fixed = ["--target=x86_64-linux-gnu", "-fPIC", "-emit-llvm", "-xc"];
    filter(&format!("clang-{version}"), &[&fixed[..], flags].concat(), PROGRAM_C.as_bytes())
}

/// Both inputs, of either format, must be valid and say the same.
#[track_caller]
fn assert_same(first: impl AsRef<[u8]>, second: impl AsRef<[u8]>) {
    let [first, second] = [first.as_ref(), second.as_ref()].map(|input| facts::of(input).unwrap());
    for (first, second) in first.iter().zip(&second) {
        assert_eq!(first, second);
    }
    assert_eq!(first.len(), second.len());
}

#[track_caller]
fn assert_agrees_with(assembler: &str, text: impl AsRef<[u8]>) {
    assert_same(&text, filter(assembler, &[], text.as_ref()));
}
