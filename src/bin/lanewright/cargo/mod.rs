//! `lanewright cargo`: cargo, with rustc writing bitcode and this back end compiling it.
//!
//! cargo and rustc call this program back through links in the target directory, whose names say
//! in which role. A variable could not say that, since the programs that cargo runs inherit it.

mod flags;
pub mod linker;
pub mod rustc;
mod settings;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs};

use crate::child;
use crate::failure::{Outcome, cannot};

pub const RUSTC: &str = "lanewright-rustc";
pub const RUSTDOC: &str = "lanewright-rustdoc";
pub const LINKER: &str = "lanewright-link";

/// The directory of the links.
const LINKS: &str = "LANEWRIGHT_LINKS";
/// What the user had named for the two roles that are taken over.
const NEXT_WRAPPER: &str = "LANEWRIGHT_RUSTC_WRAPPER";
const NEXT_RUSTDOC: &str = "LANEWRIGHT_RUSTDOC";

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub fn main(mut words: Vec<OsString>) -> Outcome {
    let chosen = take_values(&mut words, "--target-dir").pop().map(PathBuf::from);
    match chosen.or_else(|| usual_target_directory(&words)) {
        // cargo would take the two back ends' files for one another's.
        Some(usual) => child::replace_with(&mut cargo(&words, &usual.join("lanewright"))?),
        // There is no package here, as for `cargo install`, or else cargo will say what is wrong.
        None => {
            let scratch = child::scratch_directory()?;
            child::run(&mut cargo(&words, scratch.path())?)
        }
    }
}

fn cargo(words: &[OsString], target: &Path) -> Outcome<Command> {
    let target = path::absolute(target).map_err(cannot("find", target))?;
    let links = target.join("bin");
    let own = env::current_exe().map_err(cannot("find", "this program"))?;
    for name in [RUSTC, RUSTDOC, LINKER] {
        link(&own, &links, name).map_err(cannot("write in", &links))?;
    }
    // cargo marks only a directory that it made, and backups skip what is marked.
    let tag = target.join("CACHEDIR.TAG");
    if !tag.exists() {
        fs::write(&tag, CACHE_TAG).map_err(cannot("write", &tag))?;
    }
    let mut cargo = Command::new("cargo");
    cargo.args(words).env(LINKS, &links);
    cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
    for (variable, name, next) in
        [("RUSTC_WRAPPER", RUSTC, NEXT_WRAPPER), ("RUSTDOC", RUSTDOC, NEXT_RUSTDOC)]
    {
        let is_other = |old: &OsString| !old.is_empty() && !Path::new(old).ends_with(name);
        cargo.envs(env::var_os(variable).filter(is_other).map(|old| (next, old)));
        cargo.env(variable, links.join(name));
    }
    Ok(cargo)
}

/// Another build may be using the link, so it is never absent.
fn link(program: &Path, directory: &Path, name: &str) -> std::io::Result<()> {
    if fs::read_link(directory.join(name)).is_ok_and(|old| old == program) {
        return Ok(());
    }
    let new = directory.join(format!(".{name}-{}", process::id()));
    fs::create_dir_all(directory)?;
    symlink(program, &new)?;
    fs::rename(new, directory.join(name))
}

/// Asks cargo, since the answer depends on the workspace, the environment and its configuration.
fn usual_target_directory(words: &[OsString]) -> Option<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(words.first().filter(|toolchain| toolchain.as_bytes().starts_with(b"+")));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]);
    for flag in ["--manifest-path", "--config"] {
        for value in take_values(&mut words.to_vec(), flag) {
            cargo.arg(flag).arg(value);
        }
    }
    let output = cargo.stdin(Stdio::null()).output().ok()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
    Some(metadata["target_directory"].as_str()?.into())
}

/// Removes each `FLAG VALUE` and `FLAG=VALUE` that is meant for cargo.
fn take_values(words: &mut Vec<OsString>, flag: &str) -> Vec<OsString> {
    let (mut values, mut position) = (Vec::new(), 0);
    while let Some(word) = words.get(position).filter(|word| *word != "--") {
        match word.as_bytes().strip_prefix(flag.as_bytes()) {
            Some([b'=', value @ ..]) => {
                values.push(OsStr::from_bytes(value).into());
                words.remove(position);
            }
            Some([]) if position + 1 < words.len() => {
                values.extend(words.drain(position..position + 2).nth(1));
            }
            _ => position += 1,
        }
    }
    values
}
