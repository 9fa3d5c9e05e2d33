//! Bitcode from real producers: what is decoded, what the verifier refuses, and what damage does.

mod damage;
mod decoding;
mod verifier;

use std::io::Write;
use std::process::{Command, Stdio};

use lanewright_ir::Body;
use lanewright_reader::{Options, Program, ReadError, read};

const PROGRAM_C: &str = include_str!("program.c");
const FEATURES_LL: &str = include_str!("features.ll");

/// Runs a tool from standard input to standard output.
fn filter(tool: &str, arguments: &[&str], input: &str) -> Vec<u8> {
    let mut child = Command::new(tool)
        .args(arguments)
        .args(["-", "-o", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("the tests need {tool}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{tool} refused:\n{input}");
    output.stdout
}

fn assemble(text: &str) -> Vec<u8> {
    filter("llvm-as-22", &["-disable-verify"], text)
}

fn compile(version: u32, flags: &[&str]) -> Vec<u8> {
    let fixed = ["--target=x86_64-linux-gnu", "-fPIC", "-c", "-emit-llvm", "-xc"];
    filter(&format!("clang-{version}"), &[&fixed[..], flags].concat(), PROGRAM_C)
}

/// Reads the module and every body.
fn read_all(input: &[u8], verify: bool) -> Result<Program<'_>, ReadError> {
    let program = read(input, Options { verify, ..Options::default() })?;
    let mut reader = program.body_reader();
    for function in program.module().definitions() {
        reader.read(function)?;
    }
    Ok(program)
}

fn body(program: &Program, name: &str) -> Body {
    let function = program.module().find_global(name.as_bytes()).expect(name);
    program.body_reader().read(function).unwrap().clone()
}
