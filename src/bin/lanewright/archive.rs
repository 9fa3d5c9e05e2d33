//! Compiles the bitcode members of a static library, and writes it again in GNU's format.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use lanewright_reader::is_bitcode;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::backend::Backend;
use crate::failure::{Outcome, cannot};

const HEADER_SIZE: usize = 60;

struct Member<'a> {
    name: &'a [u8],
    contents: Cow<'a, [u8]>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

/// The archive at `path`, which holds `bytes`, with objects for its bitcode. `None` if it has none.
pub fn compile(backend: &Backend, path: &Path, bytes: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let damaged = |error| format!("cannot read {}: {error}", path.display());
    let (mut members, mut changed) = (Vec::new(), false);
    for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        let name = OsStr::from_bytes(member.name());
        let mut contents = Cow::Borrowed(member.data(bytes).map_err(damaged)?);
        if member.is_thin() {
            let outside = path.parent().unwrap_or(path).join(name);
            contents = fs::read(&outside).map_err(cannot("read", &outside))?.into();
        }
        if is_bitcode(&contents) {
            let source = format!("{}({})", path.display(), name.display());
            (contents, changed) = (backend.compile(&source, &contents)?.into(), true);
        }
        members.push(Member { name: member.name(), contents });
    }
    let too_large = || format!("cannot write {} again: it has 4 GiB or more", path.display());
    Ok(changed.then(|| write(&members).ok_or_else(too_large)).transpose()?)
}

fn write(members: &[Member]) -> Option<Vec<u8>> {
    let (mut names, mut body, mut symbols, mut owners) = (vec![], vec![], vec![], vec![]);
    for Member { name, contents } in members {
        // A member that is no object defines nothing.
        let file = object::File::parse(&**contents);
        for symbol in file.iter().flat_map(|file| file.symbols()) {
            if symbol.is_global() && !symbol.is_undefined() {
                symbols.extend([symbol.name_bytes().unwrap_or_default(), b"\0"].concat());
                owners.push(body.len());
            }
        }
        append(&mut body, &format!("/{}", names.len()), contents);
        names.extend([name, &b"/\n"[..]].concat());
    }

    let mut archive = object::archive::MAGIC.to_vec();
    let index_size = 4 + 4 * owners.len() + symbols.len();
    let tables = [index_size, names.len()].map(|size| HEADER_SIZE + size.next_multiple_of(2));
    let start = archive.len() + tables[0] + tables[1];
    let mut index = Vec::new();
    for number in [owners.len()].into_iter().chain(owners.iter().map(|offset| start + offset)) {
        index.extend(u32::try_from(number).ok()?.to_be_bytes());
    }
    index.extend(symbols);
    // LLVM's reader wants the padding of the two tables inside them.
    index.resize(index.len().next_multiple_of(2), 0);
    names.resize(names.len().next_multiple_of(2), b'\n');
    append(&mut archive, "/", &index);
    append(&mut archive, "//", &names);
    archive.extend(body);
    Some(archive)
}

/// The time and the owner are zero, so that the archive is reproducible.
fn append(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    let header = format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len());
    archive.extend(header.as_bytes());
    archive.extend(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}
