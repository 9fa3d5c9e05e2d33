//! The `lanewright` command: several tools, chosen by its own name or by its first argument.
//! `docs/command.md` and `docs/drop-in.md` are the manuals.

mod archive;
mod arguments;
mod backend;
mod cargo;
mod cc;
mod child;
mod cores;
mod diagnostics;
mod explain;
mod failure;
mod files;
mod flags;
mod help;
mod internal_error;
mod invocation;
mod link_inputs;
mod listings;
mod llc;
mod object_cache;
mod run;
mod signals;
mod source;

use std::path::PathBuf;
use std::{env, process};

use arguments::Defaults;
use cc::Language;
use failure::Failure;

fn main() {
    internal_error::report_panics();
    let mut words = env::args_os();
    let path = PathBuf::from(words.next().unwrap_or_default());
    let words: Vec<_> = words.collect();
    let rest = || words[1..].to_vec();
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    // Distributions add LLVM's version to the names of its tools, as in `llc-22`.
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches('-');
    let outcome = match (name, words.first().and_then(|word| word.to_str())) {
        ("llc", _) => return llc::main(words, Defaults::Llc),
        ("lli", _) => run::main(words.into_iter()),
        ("lanewright-cc", _) => cc::main(Language::C, words),
        ("lanewright-c++", _) => cc::main(Language::Cxx, words),
        (cargo::RUSTC, _) => cargo::rustc::main(words),
        (cargo::RUSTDOC, _) => cargo::rustc::rustdoc(words),
        (cargo::LINKER, _) => cargo::linker::main(words),
        (_, Some("run")) => run::main(rest().into_iter()),
        (_, Some("cc")) => cc::main(Language::C, rest()),
        (_, Some("c++")) => cc::main(Language::Cxx, rest()),
        (_, Some("cargo")) => cargo::main(rest()),
        _ => return llc::main(words, Defaults::Own),
    };
    process::exit(outcome.map_or_else(Failure::report, |()| 0))
}
