//! Runs the programs that a build needs beside the back end, and passes on how they ended.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write as _};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use tempfile::{NamedTempFile, TempDir};

use crate::failure::{Failure, Outcome, cannot};

pub fn scratch_directory() -> Outcome<TempDir> {
    TempDir::with_prefix("lanewright-").map_err(cannot("write in", std::env::temp_dir()))
}

pub fn run(command: &mut Command) -> Outcome {
    let status = command.status().map_err(cannot("run", command.get_program()))?;
    judge(command.get_program(), status)
}

/// Becomes the program, so that it gets this process's signals.
pub fn replace_with(command: &mut Command) -> Outcome {
    let error = command.exec();
    Err(cannot("run", command.get_program())(error))
}

/// Runs a tool that takes GNU response files, with one if the system refuses so many words.
pub fn run_tool(program: &OsStr, words: &[OsString]) -> Outcome {
    let status = match Command::new(program).args(words).status() {
        Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => response_file(words)
            .and_then(|file| {
                let word = [OsStr::new("@"), file.path().as_os_str()].join(OsStr::new(""));
                Command::new(program).arg(word).status()
            }),
        status => status,
    };
    judge(program, status.map_err(cannot("run", program))?)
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

fn judge(program: &OsStr, status: ExitStatus) -> Outcome {
    const BROKEN_PIPE: i32 = 13;
    match (status.code(), status.signal()) {
        (Some(0), _) => Ok(()),
        (Some(code), _) => Err(Failure::Reported(code)),
        (_, Some(BROKEN_PIPE)) => Err(Failure::Reported(1)),
        _ => Err(format!("{} ended with {status}", program.display()).into()),
    }
}
