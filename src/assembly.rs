//! Runs the assembler: on a file, and on the part of a module that has inline assembly.

use std::path::PathBuf;

use lanewright_asm::{self as asm, Output};
use lanewright_ir::{GlobalId, InstId};
use lanewright_mir::{ASSEMBLY_MARK, Features};
use lanewright_reader::Position;

use crate::settings::Settings;
use crate::{Error, ErrorKind, FileType, Options};

/// Assembles a file to an object or, for assembly output, to a listing with encodings.
pub fn assemble(input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let settings = Settings::new(options, "")?;
    let target = settings.target.hooks;
    let (features, listing) =
        (settings.default_features(), options.file_type == FileType::Assembly);
    let options_of_file = asm::Options { features, is_part: false, listing, directories: &[] };
    let output = asm::assemble(target, input, options_of_file);
    let output = output.map_err(|asm::Error { offset, message }| {
        Error::new(ErrorKind::Input, message).at(input, Position::Text { offset })
    })?;
    match options.file_type {
        FileType::Assembly => Ok(output.listing),
        FileType::Object => {
            output.write_elf(target).map_err(|construct| settings.unsupported(None, construct))
        }
    }
}

/// The call whose template an error is in.
pub(crate) type Culprit = (GlobalId, InstId);

/// `describe` gives the name of a call's function, and the call's place in the input.
pub(crate) fn assemble_part(
    settings: &Settings,
    text: &[u8],
    features: Features,
    directories: &[PathBuf],
    describe: &dyn Fn(Culprit, String) -> Error,
) -> Result<Output, Error> {
    let target = settings.target.hooks;
    let options = asm::Options { features, is_part: true, listing: false, directories };
    asm::assemble(target, text, options).map_err(|asm::Error { offset, message }| {
        let (before, after) = text.split_at(offset.min(text.len()));
        let (before, after) = (String::from_utf8_lossy(before), String::from_utf8_lossy(after));
        let marked = before.rsplit_once(ASSEMBLY_MARK).map_or(&*before, |(_, rest)| rest);
        let (mark, template) = marked.split_once('\n').unwrap_or_default();
        let start =
            template.rsplit('\n').next().unwrap_or_default().trim_start().replace('\t', " ");
        let end = after.lines().next().unwrap_or_default().replace('\t', " ");
        let (line, indent) = (1 + template.matches('\n').count(), start.chars().count());
        let message = format!("{message}\n{line:4} | {start}{end}\n     | {:indent$}^", "");
        let numbers: Vec<u32> = mark.split(' ').filter_map(|number| number.parse().ok()).collect();
        match numbers[..] {
            [function, inst] => describe((GlobalId(function), InstId(inst)), message),
            _ if mark.contains("module") => {
                Error::new(ErrorKind::Input, format_args!("in the module's assembly: {message}"))
            }
            _ => Error::new(ErrorKind::Input, format_args!("after inline assembly: {message}")),
        }
    })
}
