//! `lanewright explain`: what it records is held against the command's other outputs, and the page
//! is used in a browser.

mod browser;
mod page;
mod records;
mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const X86: &str = "-mtriple=x86_64-unknown-linux-gnu";

/// A directory with the inputs that lie beside this file, and the example of the manual.
struct Scratch(tempfile::TempDir);

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        let inputs =
            fs::read_dir(root().join("tests/explain")).unwrap().map(|it| it.unwrap().path());
        for path in inputs.chain([root().join("examples/brighten.c")]) {
            fs::copy(&path, scratch.0.path().join(path.file_name().unwrap())).unwrap();
        }
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn output(&self, line: &str) -> Output {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap().replace("lanewright", env!("CARGO_BIN_EXE_lanewright"));
        let output = Command::new(program).args(words).current_dir(self.0.path()).output();
        output.unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    /// What a command that must succeed prints on standard output and on standard error.
    fn run(&self, line: &str) -> [String; 2] {
        let Output { status, stdout, stderr } = self.output(line);
        let streams = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{line}: {status}\n{}", streams[1]);
        streams
    }

    /// Makes `brighten.ll` with debug information, as the manual does, and `kernels.bc`.
    fn with_c() -> Self {
        let (scratch, clang) = (Self::new(), "clang-22 --target=x86_64-linux-gnu -O2 -emit-llvm");
        scratch
            .run(&format!("{clang} -g -fno-unroll-loops -fno-discard-value-names -S brighten.c"));
        scratch.run(&format!("{clang} -c kernels.c"));
        scratch
    }
}
