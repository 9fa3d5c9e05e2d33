//! Stands between cargo and rustc: has rustc write bitcode, and compiles the libraries that result.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::flags::Flags;
use super::settings::Settings;
use super::{LINKER, LINKS, NEXT_RUSTDOC, NEXT_WRAPPER};
use crate::backend::Backend;
use crate::failure::{Outcome, cannot};
use crate::files::{self, Destination};
use crate::{child, link_inputs};

/// `words` start with the compiler.
pub fn main(words: Vec<OsString>) -> Outcome {
    let backend = Backend::new();
    let flags = Flags::parse(&words);
    let mut words = env::var_os(NEXT_WRAPPER).into_iter().chain(words);
    let mut rustc = Command::new(words.next().ok_or_else(not_by_hand)?);
    rustc.args(words);
    // Anything else is a question, a check, or a build script's probe of the compiler.
    let builds = flags.includes("--emit", "link") && flags.includes("--emit", "dep-info");
    let (true, Some(name), Some(directory)) =
        (builds, flags.get("--crate-name"), flags.get("--out-dir"))
    else {
        return child::replace_with(&mut rustc);
    };
    let stem = format!("{name}{}", flags.get("-Cextra-filename").unwrap_or_default());
    let directory = Path::new(directory);
    let cache = flags.get("-Cincremental").map(|it| Path::new(it).join("lanewright").join(&stem));
    // A crate may be both linked and archived, and each of the two prunes its cache.
    let settings = |role| Settings::new(&flags, cache.as_ref().map(|cache| cache.join(role)));
    write_bitcode(&mut rustc, &flags, &settings("linked"))?;
    child::run(&mut rustc)?;

    let is_rlib = ["lib", "rlib"].iter().any(|kind| flags.includes("--crate-type", kind));
    let archives = [
        (is_rlib && !may_join_lto(&flags)).then_some("rlib"),
        flags.includes("--crate-type", "staticlib").then_some("a"),
    ];
    for extension in archives.into_iter().flatten() {
        let path = directory.join(format!("lib{stem}.{extension}"));
        let backend = settings(extension).backend(&backend)?;
        compile_in_place(&backend, &path).inspect_err(|_| drop(fs::remove_file(&path)))?;
    }
    depend_on_this_program(&directory.join(format!("{stem}.d")))
}

/// rustdoc passes the flags on to the compiler of the documentation's tests.
pub fn rustdoc(words: Vec<OsString>) -> Outcome {
    let flags = Flags::parse(&words);
    let mut rustdoc = Command::new(env::var_os(NEXT_RUSTDOC).unwrap_or("rustdoc".into()));
    rustdoc.args(words);
    if flags.get("--test").is_some() {
        write_bitcode(&mut rustdoc, &flags, &Settings::new(&flags, None))?;
    }
    child::replace_with(&mut rustdoc)
}

fn not_by_hand() -> String {
    "this name is for cargo to call; run `lanewright cargo build`".into()
}

/// cargo says so when nothing will want a library's bitcode. Otherwise that has to stay.
fn may_join_lto(flags: &Flags) -> bool {
    flags.is_on("-Cembed-bitcode") != Some(false)
}

fn write_bitcode(rustc: &mut Command, flags: &Flags, settings: &Settings) -> Outcome {
    let links = PathBuf::from(env::var_os(LINKS).ok_or_else(not_by_hand)?);
    let mut linker = OsString::from("-Clinker=");
    linker.push(links.join(LINKER));
    rustc.arg("-Clinker-plugin-lto").arg(linker);
    settings.export(rustc);
    if flags.get("-Csplit-debuginfo").is_some() {
        rustc.arg("-Csplit-debuginfo=off");
    }

    let level = flags.get("-Copt-level").unwrap_or("0");
    let is_only_for_lto = may_join_lto(flags) && flags.is_on("-Clinker-plugin-lto") == Some(true);
    if flags.is_on("-Clto") == Some(true) {
        // rustc would leave thin LTO to the linker, but does fat LTO itself, vectorisers included.
        rustc.arg("-Clto=fat");
    } else if level != "0" && !is_only_for_lto {
        // For bitcode, rustc would stop before the vectorisers, and not inline between its units.
        rustc.arg("-Cno-prepopulate-passes").arg(format!("-Cpasses=default<O{level}>"));
        if flags.get("-Ccodegen-units").or(flags.get("-Cincremental")).is_none() {
            rustc.arg("-Ccodegen-units=1");
        }
    }
    Ok(())
}

fn compile_in_place(backend: &Backend, path: &Path) -> Outcome {
    if let Some(compiled) = link_inputs::compile_file(backend, path)? {
        files::write(&Destination::File(path.into()), &compiled).map_err(cannot("write", path))?;
    }
    backend.cache.iter().for_each(|cache| cache.prune());
    Ok(())
}

/// Adds this program to the first rule of a dependency file, so that a newer one rebuilds the crate.
fn depend_on_this_program(path: &Path) -> Outcome {
    let (Ok(rules), Ok(own)) = (fs::read_to_string(path), env::current_exe()) else {
        return Ok(());
    };
    let own = own.to_string_lossy().replace(' ', "\\ ");
    fs::write(path, rules.replacen('\n', &format!(" {own}\n"), 1)).map_err(cannot("write", path))
}
