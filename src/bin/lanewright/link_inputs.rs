//! Keeps bitcode from the linker, which would have LLVM compile it without a word.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lanewright_reader::is_bitcode;

use crate::backend::Backend;
use crate::failure::{Outcome, cannot};
use crate::{archive, files};

/// The arguments of a linker or of its driver, with a compiled copy in `scratch` for each object or
/// archive that holds bitcode.
pub fn compile(backend: &Backend, words: &[OsString], scratch: &Path) -> Outcome<Vec<OsString>> {
    let (mut result, mut is_static) = (Vec::new(), false);
    let mut rest = words.iter();
    let directories = library_directories(words);
    while let Some(word) = rest.next() {
        let start = result.len();
        result.push(word.clone());
        let input = match word.as_bytes() {
            b"-o" | b"-soname" => {
                result.extend(rest.next().cloned());
                None
            }
            b"-static" | b"-static-pie" | b"-Bstatic" | b"-Wl,-Bstatic" => {
                is_static = true;
                None
            }
            b"-Bdynamic" | b"-Wl,-Bdynamic" => {
                is_static = false;
                None
            }
            b"-l" => rest.next().and_then(|name| {
                result.push(name.clone());
                find_library(name.as_bytes(), &directories, is_static)
            }),
            [b'-', b'l', name @ ..] => find_library(name, &directories, is_static),
            [b'-', ..] => None,
            _ => Some(PathBuf::from(word)),
        };
        let Some(input) = input else { continue };
        if let Some(compiled) = compile_file(backend, &input)? {
            // The file keeps its name, which linker scripts and `--exclude-libs` may match.
            let directory = scratch.join(format!("input-{start}"));
            let copy = directory.join(input.file_name().unwrap_or_default());
            let written = fs::create_dir_all(directory).and_then(|()| fs::write(&copy, compiled));
            written.map_err(cannot("write", &copy))?;
            result.splice(start.., [copy.into()]);
        }
    }
    Ok(result)
}

/// `None` for what holds no bitcode. What cannot be opened is left for the linker to report.
pub fn compile_file(backend: &Backend, path: &Path) -> Outcome<Option<Vec<u8>>> {
    let mut magic = [0; 8];
    if !path.is_file() || File::open(path).and_then(|mut it| it.read_exact(&mut magic)).is_err() {
        return Ok(None);
    }
    let read = || files::read(Some(path)).map_err(cannot("read", path));
    if is_bitcode(&magic) {
        backend.compile(&path.to_string_lossy(), &read()?).map(Some)
    } else if archive::is_archive(&magic) {
        archive::compile(backend, path, &read()?)
    } else {
        Ok(None)
    }
}

fn library_directories(words: &[OsString]) -> Vec<&Path> {
    let directory = |(position, word): (usize, &'_ OsString)| match word.as_bytes() {
        b"-L" => words.get(position + 1).map(Path::new),
        [b'-', b'L', ..] => Some(Path::new(OsStr::from_bytes(&words[position].as_bytes()[2..]))),
        _ => None,
    };
    words.iter().enumerate().filter_map(directory).collect()
}

/// The file that `-lNAME` stands for.
fn find_library(name: &[u8], directories: &[&Path], is_static: bool) -> Option<PathBuf> {
    let suffixes: &[&[u8]] = if is_static { &[b".a"] } else { &[b".so", b".a"] };
    let files: Vec<_> = match name {
        [b':', exact @ ..] => vec![exact.to_vec()],
        _ => suffixes.iter().map(|suffix| [b"lib", name, suffix].concat()).collect(),
    };
    let candidates = directories
        .iter()
        .flat_map(|directory| files.iter().map(|file| directory.join(OsStr::from_bytes(file))));
    candidates.into_iter().find(|path| path.is_file())
}
