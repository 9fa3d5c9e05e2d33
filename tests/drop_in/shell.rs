//! A scratch copy of a directory beside this file, and a shell in it with the command on its path.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

pub const LANEWRIGHT: &str = env!("CARGO_BIN_EXE_lanewright");

pub struct Shell(tempfile::TempDir);

impl Shell {
    pub fn in_copy_of(directory: &str) -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        for name in ["bin", "work", "tmp"] {
            fs::create_dir(shell.0.path().join(name)).unwrap();
        }
        for name in ["lanewright", "lanewright-cc", "lanewright-c++", "llc"] {
            symlink(LANEWRIGHT, shell.0.path().join("bin").join(name)).unwrap();
        }
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drop_in").join(directory);
        shell.run(&format!("cp -r '{}/.' .", source.display()));
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let path = format!("{}/bin:{}", self.0.path().display(), env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-ec", line]).current_dir(self.path("")).env("PATH", path);
        command.env("TMPDIR", self.0.path().join("tmp"));
        let inherited = "CARGO_MAKEFLAGS MAKEFLAGS MFLAGS CARGO_TARGET_DIR CARGO_INCREMENTAL \
            RUSTFLAGS RUSTC_WRAPPER LANEWRIGHT_CLANG";
        for variable in inherited.split(' ') {
            command.env_remove(variable);
        }
        command
    }

    /// Whether the line succeeded, its output and its errors.
    fn attempt(&self, line: &str) -> (bool, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        (status.success(), stdout, stderr)
    }

    /// What the line prints. It must succeed without a warning.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let (succeeded, output, errors) = self.attempt(line);
        assert!(succeeded && errors.is_empty(), "{line}\n{output}\n{errors}");
        output
    }

    #[track_caller]
    pub fn prints(&self, line: &str, expected: &str) {
        let output = self.run(line);
        assert!(output.contains(expected), "{line}\nlacks {expected}:\n{output}");
    }

    #[track_caller]
    pub fn warns(&self, line: &str, expected: &str) {
        let (succeeded, _, errors) = self.attempt(line);
        assert!(succeeded && errors.contains(expected), "{line}\n{errors}");
    }

    #[track_caller]
    pub fn fails(&self, line: &str, expected: &str) {
        let (succeeded, _, errors) = self.attempt(line);
        assert!(!succeeded && errors.contains(expected), "{line}\n{errors}");
    }

    #[track_caller]
    pub fn assert_no_litter(&self) {
        assert_eq!(self.run("ls -A $TMPDIR; find . -name '.lanewright-*'"), "");
    }
}
