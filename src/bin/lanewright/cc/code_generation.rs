//! The flags of clang's compiler proper that LLVM's code generator reads, and the IR does not carry.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use lanewright::{FileType, OptLevel, Options, RelocationModel, command};

use super::job::Job;
use crate::backend::Backend;
use crate::diagnostics::warn;
use crate::failure::Outcome;

/// Code without these would not link, or not unwind, with code that has them. Each is given by how
/// it starts, and by the driver's name for it.
const REFUSED: [(&str, &str); 3] = [
    ("-femulated-tls", "-femulated-tls"),
    ("-exception-model=sjlj", "-fsjlj-exceptions"),
    ("-exception-model=seh", "-fseh-exceptions"),
];

/// The program works without these, but the user would miss something.
const IGNORED: [(&str, &str); 8] = [
    ("-split-dwarf-file", "-gsplit-dwarf"),
    ("-stack-usage-file", "-fstack-usage"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-fbasic-block-sections=", "-fbasic-block-sections"),
    ("-fbasic-block-address-map", "-fbasic-block-address-map"),
    ("-fsplit-machine-functions", "-fsplit-machine-functions"),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss"),
    ("-fno-use-init-array", "-fno-use-init-array"),
];

pub fn backend(plain: &Backend, job: &Job, file_type: FileType) -> Outcome<Backend> {
    let mut backend = plain.with(options(job, file_type)?);
    backend.include_directories = include_directories(job.arguments());
    Ok(backend)
}

fn include_directories(words: &[OsString]) -> Vec<PathBuf> {
    let directory = |pair: &[OsString]| match pair[0].as_bytes() {
        b"-I" | b"-iquote" | b"-isystem" => Some(PathBuf::from(&pair[1])),
        // The driver passes on what `-Wa,` gives as it was written.
        [b'-', b'I', joined @ ..] => Some(PathBuf::from(OsStr::from_bytes(joined))),
        _ => None,
    };
    words.windows(2).filter_map(directory).collect()
}

fn options(job: &Job, file_type: FileType) -> Outcome<Options> {
    let source = job.source().display();
    let is_given = |(start, _): &&(&str, &str)| job.joined(start).is_some();
    if let Some((_, flag)) = REFUSED.iter().find(is_given) {
        return Err(format!("{source}: cannot compile with {flag}").into());
    }
    let intel =
        (file_type == FileType::Assembly).then_some(&("-x86-asm-syntax=intel", "-masm=intel"));
    for (_, flag) in IGNORED.iter().chain(intel).filter(is_given) {
        warn(&format!("{source}: {flag} is ignored"));
    }

    let mut options = Options::default();
    options.file_type = file_type;
    options.level = match job.joined("-O") {
        None | Some(b"0") => OptLevel::None,
        Some(b"" | b"1" | b"g") => OptLevel::Less,
        Some(b"2" | b"s" | b"z") => OptLevel::Default,
        Some(_) => OptLevel::Aggressive,
    };
    options.relocation_model = match job.value("-mrelocation-model") {
        Some(model) if model == "static" => RelocationModel::Static,
        Some(model) if model != "pic" => {
            let model = model.display();
            return Err(format!("{source}: cannot compile for the relocation model {model}").into());
        }
        _ => RelocationModel::Pic,
    };
    options.function_sections = job.has("-ffunction-sections");
    options.data_sections = job.has("-fdata-sections");
    let text = |flag| job.value(flag).map(|value| value.to_string_lossy().into_owned());
    options.triple = text("-triple");
    // Only functions that clang did not write need this, so a processor that is not known is no error.
    let [known, _] = command::cpu_and_feature_names(&options)
        .map_err(|error| format!("{source}: {}", error.message()))?;
    options.cpu = text("-target-cpu").filter(|cpu| known.contains(&cpu.as_str()));
    Ok(options)
}
