//! Names an image's functions for perf, which reads a line `START SIZE NAME` for each from a file
//! that is named after the process.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;

use object::elf;

use super::input::{Place, Unit};
use super::layout::Layout;
use crate::{Error, Result};

pub fn list(unit: &Unit, layout: &Layout, start: usize) -> Result<()> {
    let mut lines = String::new();
    for symbol in unit.symbols.iter().filter(|it| it.kind == elf::STT_FUNC && it.size > 0) {
        if let Place::At(section, offset) = symbol.place
            && let Some(home) = layout.sections[section]
        {
            let name = symbol.display_name().replace('\n', " ");
            let _ = writeln!(lines, "{:x} {:x} {name}", start + home + offset, symbol.size);
        }
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone may plant a link in that directory. One write keeps the lines of threads apart.
    let file = File::options().append(true).create(true).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.and_then(|mut file| file.write_all(lines.as_bytes()))
        .map_err(|error| Error::System(format!("cannot write {path}: {error}")))
}
