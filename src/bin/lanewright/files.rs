//! Reads the input, and writes the output so that a failure leaves an earlier file as it was.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{fmt, process};

use memmap2::{Mmap, MmapOptions};

use crate::signals;

/// Below this size a mapping saves nothing. At a megabyte it is six times as quick as a copy.
const LEAST_MAPPED_SIZE: u64 = 8 << 10;

pub enum Input {
    Mapped(Mmap),
    Copied(Vec<u8>),
}

impl Deref for Input {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// Reads a file, or without one standard input. UTF-16, which PowerShell's `>` writes, becomes UTF-8.
pub fn read(path: Option<&Path>) -> io::Result<Input> {
    let input = read_bytes(path)?;
    let unit = match input[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(input),
    };
    let units: Vec<u16> = input[2..].as_chunks().0.iter().copied().map(unit).collect();
    Ok(Input::Copied(String::from_utf16(&units).map_err(io::Error::other)?.into()))
}

#[expect(unsafe_code)]
fn read_bytes(path: Option<&Path>) -> io::Result<Input> {
    let mut bytes = Vec::new();
    let Some(path) = path else {
        io::stdin().read_to_end(&mut bytes)?;
        return Ok(Input::Copied(bytes));
    };
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() >= LEAST_MAPPED_SIZE {
        // SAFETY: like every compiler that maps its input, this one requires that nothing changes
        // the file meanwhile. Its own output replaces a file and never writes into one.
        if let Ok(mapping) = unsafe { MmapOptions::new().populate().map(&file) } {
            return Ok(Input::Mapped(mapping));
        }
    }
    file.read_to_end(&mut bytes)?;
    Ok(Input::Copied(bytes))
}

pub enum Destination {
    StandardOutput,
    File(PathBuf),
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::StandardOutput => f.write_str("to standard output"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

pub fn write(destination: &Destination, bytes: &[u8]) -> io::Result<()> {
    let Destination::File(path) = destination else {
        let mut output = io::stdout().lock();
        return output.write_all(bytes).and_then(|()| output.flush());
    };
    match fs::symlink_metadata(path) {
        Err(_) => replace(path, bytes),
        Ok(metadata) if metadata.is_file() => replace(path, bytes),
        // A link stays a link. Those under /dev lead to a descriptor that someone holds open.
        Ok(_) if path.is_file() && !path.starts_with("/dev") && !path.starts_with("/proc") => {
            replace(&fs::canonicalize(path)?, bytes)
        }
        Ok(_) => fs::write(path, bytes),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    signals::deferred(|| write_and_rename(path, bytes))
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut attempt = 0u32;
    let (temporary, mut file) = loop {
        let temporary = path.with_file_name(format!(".lanewright-{}-{attempt}.tmp", process::id()));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            outcome => break (temporary, outcome?),
        }
    };
    file.write_all(bytes).and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary);
    })
}

/// Runs a tool that deletes its output when it fails, and then puts the earlier file back.
pub fn keep_on_failure<E>(
    output: Option<&Path>,
    run: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    let is_file = |path: &&Path| fs::symlink_metadata(path).is_ok_and(|it| it.is_file());
    let Some(output) = output.filter(is_file) else { return run() };
    let earlier = output.with_file_name(format!(".lanewright-{}.old", process::id()));
    // Linkers and clang's compiler make a new file, so a link preserves the old one.
    let is_kept = fs::hard_link(output, &earlier).is_ok();
    let outcome = run();
    if is_kept {
        if outcome.is_err() {
            let _ = fs::rename(&earlier, output);
        }
        // Renaming one link of a file to another removes neither.
        let _ = fs::remove_file(&earlier);
    }
    outcome
}
