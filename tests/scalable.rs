//! Simple operations on every scalable type must become the instructions that `llc-22 -O2` gives.
#![cfg(feature = "riscv")]

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

/// A function for each operation on each group of registers, up to elements of `widest` bits.
fn table(widest: u32) -> String {
    let mut text = String::new();
    for bits in [8, 16, 32, 64].into_iter().filter(|&bits| bits <= widest) {
        for lanes in (0..=(512 / bits).ilog2()).map(|power| 1 << power) {
            for op in ["add", "sub", "and", "or", "xor"] {
                let ty = format!("<vscale x {lanes} x i{bits}>");
                let head = format!("define {ty} @{op}{lanes}i{bits}({ty} %x, {ty} %y)");
                writeln!(text, "{head} {{\n%z = {op} {ty} %x, %y\nret {ty} %z\n}}").unwrap();
            }
        }
    }
    text
}

/// The register that `vsetvli` writes for nobody is left out.
fn instructions(compiler: &str, features: &str, input: &Path) -> Vec<String> {
    let flags = ["-O2", "-mtriple=riscv64-linux-gnu", features, "-filetype=asm", "-o", "-"];
    let output = Command::new(compiler).args(flags).arg(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let code = text
        .lines()
        .filter_map(|line| line.strip_prefix('\t'))
        .filter(|line| !line.starts_with('.'));
    code.map(|line| match line.strip_prefix("vsetvli").and_then(|rest| rest.split_once(',')) {
        Some((_, setting)) => format!("vsetvli{setting}"),
        None => line.into(),
    })
    .collect()
}

#[test]
fn the_table_of_types_compiles_as_with_llc() {
    let directory = tempfile::tempdir().unwrap();
    let input = directory.path().join("table.ll");
    for (features, widest) in [("-mattr=+v", 64), ("-mattr=+zve32x,+zvl64b", 32)] {
        std::fs::write(&input, table(widest)).unwrap();
        let [ours, theirs] = [env!("CARGO_BIN_EXE_lanewright"), "llc-22"]
            .map(|compiler| instructions(compiler, features, &input));
        assert_eq!(ours.len(), table(widest).matches("define").count() * 3);
        assert_eq!(ours, theirs, "{features}");
    }
}
