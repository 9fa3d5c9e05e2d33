//! Runs the programs that a build needs beside the back end, and passes on how they ended.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write as _};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Output, Stdio};

use tempfile::{NamedTempFile, TempDir};

use crate::failure::{Failure, Outcome, cannot};

pub fn scratch_directory() -> Outcome<TempDir> {
    TempDir::with_prefix("lanewright-").map_err(cannot("write in", std::env::temp_dir()))
}

pub fn run(command: &mut Command) -> Outcome {
    let status = command.status().map_err(cannot("run", command.get_program()))?;
    judge(command.get_program(), status)
}

/// Runs the program with its standard error held back.
pub fn hold_errors(command: &mut Command) -> io::Result<Output> {
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).output()
}

/// Becomes the program, so that it gets this process's signals.
pub fn replace_with(command: &mut Command) -> Outcome {
    let error = command.exec();
    Err(cannot("run", command.get_program())(error))
}

/// Runs a tool that takes GNU response files, with one if the system refuses so many words.
pub fn run_tool(program: &OsStr, words: &[OsString]) -> Outcome {
    judge(program, start_tool(program, words, Command::status)?)
}

pub fn start_tool<T>(
    program: &OsStr,
    words: &[OsString],
    start: impl Fn(&mut Command) -> io::Result<T>,
) -> Outcome<T> {
    let ending = match start(Command::new(program).args(words)) {
        Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => response_file(words)
            .and_then(|file| {
                let word = [OsStr::new("@"), file.path().as_os_str()].join(OsStr::new(""));
                start(Command::new(program).arg(word))
            }),
        ending => ending,
    };
    ending.map_err(cannot("run", program))
}

fn response_file(words: &[OsString]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_prefix("lanewright-")?;
    file.write_all(&quoted(words)).map(|()| file)
}

/// Each word in double quotes after a space, as clang prints a command.
pub fn quoted(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.extend(b" \"");
        for &byte in word.as_bytes() {
            text.extend(b"\"\\$".contains(&byte).then_some(b'\\'));
            text.push(byte);
        }
        text.push(b'"');
    }
    text
}

pub fn judge(program: &OsStr, status: ExitStatus) -> Outcome {
    const BROKEN_PIPE: i32 = 13;
    match (status.code(), status.signal()) {
        (Some(0), _) => Ok(()),
        (Some(code), _) => Err(Failure::Reported(code)),
        (_, Some(BROKEN_PIPE)) => Err(Failure::Reported(1)),
        _ => Err(format!("{} ended with {status}", program.display()).into()),
    }
}
